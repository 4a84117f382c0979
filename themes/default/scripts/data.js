// The shared data, loaded when first needed. generator/site/shared_data.py writes it.
const siteRoot = new URL("..", document.currentScript.src);
const inDoxygenPage = !document.documentElement.hasAttribute("data-root");

function fromRoot(path) {
  return new URL(path, siteRoot).href;
}

function loadData(path) {
  return new Promise((resolve, reject) => {
    const script = element("script", { src: fromRoot(path), load: () => resolve(script.includemapData), error: reject });
    document.head.append(script);
  });
}

let graphLoading;
function loadGraph() {
  graphLoading ??= loadData("assets/data.js").then(unpackGraph);
  return graphLoading;
}

function unpackGraph(data) {
  const files = data.files.map(([key, label, path, brief, flags, , , source, doxygen]) => ({
    key, label, path, brief, source, doxygen,
    external: key[0] === "~",
    page: key[0] === "~" ? `${key.slice(1)}.html` : `files/${key}.html`,
    complete: Boolean(flags & 1),
    externalsComplete: Boolean(flags & 2),
    dependantsComplete: Boolean(flags & 4),
    includes: [],
    includedBy: [],
  }));
  files.forEach((from, number) => {
    const [, , , , , includes, alsoReaches] = data.files[number];
    from.alsoReaches = alsoReaches.map((other) => files[other]);
    for (const [other, likely, line] of includes) {
      const include = { from, to: files[other], likely: Boolean(likely), line };
      if (include.to === from) continue;
      from.includes.push(include);
      include.to.includedBy.push(include);
    }
  });
  const places = data.places.map(([label, page, kind]) => ({ label, page, path: "", brief: kind }));
  return { files, places, excluded: data.excluded, byKey: new Map(files.map((file) => [file.key, file])) };
}

// By its key, or as the command line finds it: by a unique end of its path.
function findFile(graph, name) {
  const fitting = graph.files.filter(({ path }) => path === name || path === `<${name}>` || path.endsWith(`/${name}`));
  return graph.byKey.get(name) ?? (fitting.length === 1 ? fitting[0] : undefined);
}

function fileLink(file) {
  const href = fromRoot(inDoxygenPage && file.doxygen ? file.doxygen : file.page);
  return element("a", { href, title: file.brief || null }, file.label);
}

// Each direction, as the includes to follow from a file and the end that they lead to.
const DIRECTIONS = { includes: ["includes", "to"], "included-by": ["includedBy", "from"] };
