// Chains between files, by the same definitions as generator/analysis. A chain is a list of includes.
const isAny = () => true;
const guessesIn = (chain) => chain.filter((include) => include.likely).length;

// One shortest chain for each direct include of `start` that leads to `goal`, shortest first.
function chainsBetween(start, goal, follows = isFollowed) {
  const best = new Map([[goal, { length: 0, guesses: 0 }]]);
  for (const [file, way] of best) {
    for (const include of file.includedBy.filter(follows)) {
      const step = { length: way.length + 1, guesses: way.guesses + include.likely, include };
      const known = best.get(include.from);
      const better = !known || (step.length - known.length || step.guesses - known.guesses || file.number - known.include.to.number) < 0;
      if (include.from !== start && better) best.set(include.from, step);
    }
  }
  const chains = start.includes.filter((first) => follows(first) && best.has(first.to)).map((first) => {
    const chain = [first];
    while (chain.at(-1).to !== goal) chain.push(best.get(chain.at(-1).to).include);
    return chain;
  });
  return chains.sort((a, b) => a.length - b.length || guessesIn(a) - guessesIn(b));
}

function unavoidableIn(chain) {
  const place = new Map(chain.map((include, index) => [include.to, index + 1]));
  const seen = new Set([chain[0].from, ...place.keys()]);
  let furthest = 0;
  return chain.filter((own, index) => {
    const queue = [own.from];
    for (const file of queue) {
      for (const include of file.includes) {
        if (include === own || include.to === file || !isFollowed(include)) continue;
        furthest = Math.max(furthest, place.get(include.to) ?? 0);
        if (!seen.has(include.to)) queue.push(include.to);
        seen.add(include.to);
      }
    }
    return furthest <= index;
  });
}

// The shortest chain of those that `follows` lets through. It may lead back to `start`.
function shortestChain(start, goal, follows) {
  const reached = reachedFrom(start, "includes", follows);
  const last = [start, ...reached.keys()].flatMap((file) => file.includes).find((include) => include.to === goal && include.from !== goal && follows(include));
  return last && [...wayTo(last.from, reached), last];
}

// By proved includes, and by what maps show.
function surelyReached(start, direction, graph) {
  const { list, end } = DIRECTIONS[direction];
  const mapped = graph.files.filter((file) => file.alsoReaches.length);
  const reached = new Set([start]);
  for (const file of reached) {
    for (const include of file[list]) if (isProved(include)) reached.add(include[end]);
    for (const other of direction === "includes" ? file.alsoReaches : mapped.filter((root) => root.alsoReaches.includes(file))) reached.add(other);
  }
  reached.delete(start);
  return reached;
}

// What could add a route, as in generator/analysis/doubts.py.
function doubtsAbout(start, goal) {
  const byNumber = (a, b) => a.number - b.number;
  const below = [start, ...reachedFrom(start, "includes", isAny).keys()].filter((file) => file === start || !file.external).sort(byNumber);
  const above = new Set([goal, ...reachedFrom(goal, "included-by", isAny).keys()]);
  const closedAbove = [...above].every((file) => file.dependantsComplete);
  const includes = below.flatMap((file) => file.includes);
  const matters = (gap) => (!closedAbove || gap.hides === "skipped" || gap.reason === "unreported") && (goal.external || gap.hides !== "externals");
  const unseen = includes.filter(({ to }) => to.external && to !== goal && (goal.external || to.maybeOwn));
  return {
    gaps: below.flatMap((file) => (file.external ? [{ sentence: insideUnknown(file) }] : file.gaps.filter(matters))),
    notFollowed: includes.filter((include) => include.condition && above.has(include.to)),
    externals: [...new Set(unseen.map((include) => include.to))].sort(byNumber),
  };
}

const insideUnknown = (file) => `${file.label} is an external header, so what it includes is unknown.`;

// The files that `start` would no longer reach without its include of `direct`.
function droppedWithout(start, direct) {
  const kept = reachedFrom(start, "includes", (include) => isFollowed(include) && (include.from !== start || include.to !== direct));
  return [...reachedFrom(start, "includes").keys()].filter((file) => !kept.has(file));
}
