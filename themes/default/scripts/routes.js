// Chains between files, by the same definitions as generator/analysis. A chain is a list of includes.
const isAny = () => true;
const guessesIn = (chain) => chain.filter((include) => include.likely).length;

// One shortest chain for each direct include of `start` that leads to `goal`, shortest first.
function chainsBetween(start, goal, follows) {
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
  return chains.sort((a, b) => a.length - b.length);
}

// Of chains from several readings, the best for each direct include.
function bestByDirectInclude(chains) {
  const placeOf = ([first]) => first.from.includes.indexOf(first);
  const sorted = chains.toSorted((a, b) => a.length - b.length || guessesIn(a) - guessesIn(b) || placeOf(a) - placeOf(b));
  return sorted.filter((chain, place) => sorted.findIndex(([first]) => first === chain[0]) === place);
}

// The chain with the fewest includes that were not taken; of those, with the fewest guesses; then the shortest.
function leastConditionalChain(start, goal, untaken) {
  const compare = (a, b) => a.map((value, place) => value - b[place]).find(Boolean) ?? 0;
  const waiting = [{ key: [0, 0, 0], file: start, chain: [] }];
  const done = new Set();
  while (waiting.length) {
    // The key holds the costs and then the files' numbers. The least is last.
    const { key, file, chain } = waiting.pop();
    if (file === goal && chain.length) return chain;
    if (done.has(file)) continue;
    done.add(file);
    for (const include of file.includes) {
      if (include.to === goal ? include.to === file && chain.length : done.has(include.to)) continue;
      const isUntaken = !isFollowed(include) || untaken.has(include);
      const next = [key[0] + isUntaken, key[1] + include.likely, key[2] + 1, ...key.slice(3), include.to.number];
      const place = waiting.findLastIndex((other) => compare(other.key, next) > 0) + 1;
      waiting.splice(place, 0, { key: next, file: include.to, chain: [...chain, include] });
    }
  }
}

function unavoidableIn(chain, follows) {
  const place = new Map(chain.map((include, index) => [include.to, index + 1]));
  const seen = new Set([chain[0].from, ...place.keys()]);
  let furthest = 0;
  return chain.filter((own, index) => {
    const queue = [own.from];
    for (const file of queue) {
      for (const include of file.includes) {
        if (include === own || include.to === file || !follows(include)) continue;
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
  const follows = followedOnPage(start, direction);
  for (const file of reached) {
    for (const include of file[list]) if (follows(include) && !include.likely) reached.add(include[end]);
    for (const other of direction === "includes" ? file.alsoReaches : mapped.filter((root) => root.alsoReaches.includes(file))) reached.add(other);
  }
  reached.delete(start);
  return reached;
}

function isShownByMap(start, goal, graph) {
  return graph.files.some((file) => file.alsoReaches.length) && surelyReached(start, "includes", graph).has(goal);
}

// What could add a route, as in generator/analysis/doubts.py.
function doubtsAbout(start, goal) {
  const byNumber = (a, b) => a.number - b.number;
  const below = [start, ...reachedFrom(start, "includes", isAny).keys()].filter((file) => file === start || !file.external).sort(byNumber);
  const above = new Set([goal, ...reachedFrom(goal, "included-by", isAny).keys()]);
  const closedAbove = [...above].every((file) => file.dependantsComplete);
  const includes = below.flatMap((file) => file.includes);
  const untaken = untakenFrom(start, start.openedBy);
  const matters = (gap) => (!closedAbove || gap.hides === "skipped" || gap.reason === "unreported") && (goal.external || gap.hides !== "externals");
  const unseen = includes.filter(({ to }) => to.external && to !== goal && (goal.external || to.maybeOwn));
  return {
    gaps: below.flatMap((file) => (file.external ? [{ sentence: insideUnknown(file) }] : file.gaps.filter(matters))),
    notFollowed: includes.filter((include) => include.condition && above.has(include.to)),
    ofOtherCommands: includes.filter((include) => untaken.has(include) && above.has(include.to)),
    externals: [...new Set(unseen.map((include) => include.to))].sort(byNumber),
  };
}

const insideUnknown = (file) => `${file.label} is an external header, so what it includes is unknown.`;

// The files that `start` would no longer reach without its include of `direct`.
function droppedWithout(start, direct) {
  const follows = followedOnPage(start, "includes");
  const kept = reachedFrom(start, "includes", (include) => follows(include) && (include.from !== start || include.to !== direct));
  return [...reachedFrom(start, "includes", follows).keys()].filter((file) => !kept.has(file));
}
