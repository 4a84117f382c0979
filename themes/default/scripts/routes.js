// Chains between files, by the same definitions as generator/analyse. A chain is a list of includes.

// Each file reached from `start`, with the include by which it was first met.
function reachedFrom(start, direction, follows = () => true) {
  const [list, end] = DIRECTIONS[direction];
  const reached = new Map([[start, null]]);
  for (const file of reached.keys()) {
    for (const include of file[list]) {
      if (!reached.has(include[end]) && follows(include)) reached.set(include[end], include);
    }
  }
  reached.delete(start);
  return reached;
}

const guessesIn = (chain) => chain.filter((include) => include.likely).length;

// One shortest chain for each direct include of `start` that leads to `goal`, shortest first.
function chainsBetween(start, goal) {
  const best = new Map([[goal, { length: 0, guesses: 0 }]]);
  for (const [file, way] of best) {
    for (const include of file.includedBy) {
      const step = { length: way.length + 1, guesses: way.guesses + include.likely, include };
      const known = best.get(include.from);
      const better = !known || (step.length === known.length && step.guesses < known.guesses);
      if (include.from !== start && better) best.set(include.from, step);
    }
  }
  const chains = start.includes.filter((first) => best.has(first.to)).map((first) => {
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
        if (include === own) continue;
        furthest = Math.max(furthest, place.get(include.to) ?? 0);
        if (!seen.has(include.to)) queue.push(include.to);
        seen.add(include.to);
      }
    }
    return furthest <= index;
  });
}

function reachesForCertain(start, goal) {
  const reached = new Set([start]);
  for (const file of reached) {
    for (const include of file.includes) if (!include.likely) reached.add(include.to);
    for (const other of file.alsoReaches) reached.add(other);
  }
  return reached.has(goal);
}

function allIncludesKnown(start, external) {
  const below = [start, ...reachedFrom(start, "includes").keys()];
  return below.every((file) => file.external || (external ? file.externalsComplete : file.complete));
}

function allChainsKnown(start, goal) {
  const above = [goal, ...reachedFrom(goal, "included-by").keys()];
  return allIncludesKnown(start, goal.external) || above.every((file) => file.dependantsComplete);
}

// The files that `start` would no longer reach without its include of `direct`.
function droppedWithout(start, direct) {
  const kept = reachedFrom(start, "includes", (include) => include.from !== start || include.to !== direct);
  return [...reachedFrom(start, "includes").keys()].filter((file) => !kept.has(file));
}
