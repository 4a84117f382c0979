// Which compile commands take which includes, as in generator/analysis/witnesses.py. A set of groups of commands is a BigInt.
const groupsOf = (hex) => BigInt(`0x${hex || "0"}`);
const lowestGroup = (groups) => groups & -groups;

// The includes, in the files that these groups reach from `start`, that none of them takes there.
function untakenFrom(start, groups) {
  const reached = new Map([[start, groups]]);
  const waiting = [start];
  for (const file of waiting) {
    for (const include of file.includes.filter(isFollowed)) {
      const known = reached.get(include.to) ?? 0n;
      const arriving = reached.get(file) & ~include.skippedBy;
      if (!(arriving & ~known)) continue;
      reached.set(include.to, known | arriving);
      waiting.push(include.to);
    }
  }
  const isUntaken = (include) => isFollowed(include) && !(reached.get(include.from) & ~include.skippedBy);
  return new Set([...reached.keys()].flatMap((file) => file.includes.filter(isUntaken)));
}

// What a file's own page leaves out: for a source, the includes that only other sources' commands take.
function untakenOnPage(file, direction) {
  if (direction !== "includes" || !file.isSource) return new Set();
  file.untaken ??= untakenFrom(file, file.compiledBy || file.openedBy);
  return file.untaken;
}

function followedOnPage(file, direction) {
  const untaken = untakenOnPage(file, direction);
  return (include) => isFollowed(include) && !untaken.has(include);
}

// For each way in which commands read on from `start`, a test of whether they take an include.
function readingsFrom(start) {
  const includes = [start, ...reachedFrom(start, "includes").keys()].flatMap((file) => file.includes);
  let parts = [start.openedBy];
  for (const skipping of new Set(includes.map((include) => include.skippedBy))) {
    parts = parts.flatMap((part) => [part & skipping, part & ~skipping]).filter(Boolean);
  }
  parts.sort((a, b) => (lowestGroup(a) < lowestGroup(b) ? -1 : 1));
  return parts.map((groups) => (include) => isFollowed(include) && !(include.skippedBy & groups));
}

// The source and the build of a command that takes the whole chain, if one is known.
function witnessOf(chain, graph) {
  const start = chain[0].from;
  const groups = chain.reduce((taking, include) => taking & ~include.skippedBy, start.openedBy);
  const candidates = graph.groups.map((about, place) => ({ ...about, group: 1n << BigInt(place) })).filter(({ group }) => group & groups);
  const own = candidates.find(({ group }) => group & start.compiledBy);
  if (own) return { ...own, source: start };
  for (const { group, ...about } of candidates) {
    const isTaken = (include) => isFollowed(include) && include.from.openedBy & group && !(include.skippedBy & group);
    const above = reachedFrom(start, "included-by", isTaken);
    const source = graph.files.find((file) => file.compiledBy & group && above.has(file));
    if (source) return { ...about, source };
  }
}
