// The include graph, from what generator/site/assets.py writes.
function rowsOf(columns) {
  const rows = [];
  for (const [name, values] of Object.entries(columns)) values.forEach((value, row) => ((rows[row] ??= {})[name] = value));
  return rows;
}

function unpackGraph({ texts, excluded, groups, ...tables }) {
  const files = rowsOf(tables.files);
  files.forEach((file, number) => {
    const external = file.key[0] === "~";
    const page = external ? `${file.key.slice(1)}.html` : `files/${file.key}.html`;
    const alsoReaches = file.alsoReaches.map((other) => files[other]);
    Object.assign(file, { number, external, page, alsoReaches, lineAnchor: texts[file.lineAnchor], umbrellaOf: texts[file.umbrellaOf], includes: [], includedBy: [], gaps: [] });
    Object.assign(file, { openedBy: groupsOf(texts[file.openedBy]), compiledBy: groupsOf(texts[file.compiledBy]) });
  });
  for (const { from, to, line, likely, clash, spelling, condition, under, skippedBy, takers } of rowsOf(tables.includes)) {
    const include = { from: files[from], to: files[to], line, likely, clash, spelling: texts[spelling], condition: texts[condition], under: texts[under] };
    Object.assign(include, { skippedBy: groupsOf(texts[skippedBy]), takers: texts[takers] });
    include.from.includes.push(include);
    include.to.includedBy.push(include);
  }
  for (const gap of rowsOf(tables.gaps)) {
    const file = files[gap.file];
    file.gaps.push({ reason: texts[gap.reason], hides: texts[gap.hides], sentence: texts[gap.sentence].replace("\0", () => file.path) });
  }
  const places = rowsOf(tables.places).map((place) => ({ ...place, path: place.label }));
  return { files, places, excluded, groups, byKey: new Map(files.map((file) => [file.key, file])) };
}

// A page or an address may be older than the data, and name files that are gone.
function filesWithKeys(graph, keys) {
  return keys.map((key) => graph.byKey.get(key)).filter(Boolean);
}

// Each direction, as a file's list of includes and the end that they lead to.
const DIRECTIONS = { includes: { list: "includes", end: "to" }, "included-by": { list: "includedBy", end: "from" } };

// An include with a condition is one that was not followed. It is in no count. `under` is the #if of a followed one.
const isFollowed = (include) => !include.condition;

// Each file reached from `start`, nearest first, with the include by which it was first met.
function reachedFrom(start, direction, follows = isFollowed) {
  const { list, end } = DIRECTIONS[direction];
  const reached = new Map([[start, null]]);
  for (const file of reached.keys()) {
    for (const include of file[list]) {
      if (!reached.has(include[end]) && follows(include)) reached.set(include[end], include);
    }
  }
  reached.delete(start);
  return reached;
}

// The includes that lead to `file`, from what `reachedFrom` found.
function wayTo(file, reached) {
  const way = [];
  while (reached.has(file)) {
    const include = reached.get(file);
    way.push(include);
    file = include.to === file ? include.from : include.to;
  }
  return way.reverse();
}
