// The words of the answers to "why" and "what would drop out".
const say = (...text) => element("p", {}, text);
const listOf = (kind, rows) => element("ul", { class: kind }, rows.map((row) => element("li", {}, row)));

// The first few rows, and the rest on request.
function shortList(kind, rows, most) {
  return [rows.length > 0 && listOf(kind, rows.slice(0, most)),
    rows.length > most && element("details", {}, element("summary", {}, `${(rows.length - most).toLocaleString("en")} more`), listOf(kind, rows.slice(most)))];
}

function chainList(heading, chains) {
  const rows = chains.map((chain) => [fileLink(chain[0].from), chain.map((include) => [hop(include), fileLink(include.to)])]);
  return rows.length > 0 && [element("h3", {}, heading), shortList("chains", rows, 12)];
}

function witnessLine(chain, graph) {
  const witness = witnessOf(chain, graph);
  return witness && say("Taken by the command for ", fileLink(witness.source), witness.build && ` in ${witness.build}`, !witness.asked && ", going by its flags", ".");
}

function noChainAnswer(start, goal, doubts, graph) {
  const { gaps, notFollowed, ofOtherCommands, externals } = doubts;
  const chain = notFollowed.length + ofOtherCommands.length > 0 && leastConditionalChain(start, goal, untakenFrom(start, start.openedBy));
  if (chain) {
    const verdict = chain.every(isFollowed) ? "No command is known to. Each of these includes is taken, but not all by one."
      : "It does under a condition, by includes that were not followed.";
    return [say(verdict), chainList("Chain with the fewest conditions", [chain])];
  }
  if (!gaps.length && !externals.length) return say(`It does not, ${graph.excluded ? "unless through a file left out of this site" : "directly or through other files"}.`);
  const headers = externals.slice(0, 3).map((file) => file.label).join(", ") + (externals.length > 3 ? ` and ${externals.length - 3} more` : "");
  return [say("No chain is known."), shortList("gaps", gaps.map((gap) => gap.sentence), 3),
    headers && say(`It may come through an external header, whose own includes are unknown: ${headers}.`)];
}

// Each of `found` has the test of a reading, and the chains in it.
function routesAnswer(found, proved, doubts, certain, graph) {
  const chains = bestByDirectInclude(found.flatMap((reading) => reading.chains));
  const [shortest] = chains;
  const known = graph.excluded || Object.values(doubts).some((doubt) => doubt.length) ? " known" : "";
  const inEachReading = found.map((reading) => unavoidableIn(reading.chains[0], reading.follows));
  const unavoidable = shortest.filter((include) => inEachReading.every((includes) => includes.includes(include)));
  return [
    guessesIn(shortest) > 0 && say(`${certain ? "That it does is certain" : "It likely does"}; this chain rests on likely includes.`),
    chainList(`Shortest${known} chain`, [shortest]),
    witnessLine(shortest, graph),
    chainList("Through its other direct includes", chains.slice(1)),
    guessesIn(shortest) > 0 && proved && chainList("Shortest chain of proved includes", [proved]),
    unavoidable.length === shortest.length ? say(`This is the only${known} route.`)
      : unavoidable.length ? chainList(`Every${known} route crosses`, unavoidable.map((include) => [include]))
      : say("No single include lies on every route, so removing one is not enough."),
    chainList("Under other conditions, these would lead there too", [...doubts.notFollowed, ...doubts.ofOtherCommands].map((include) => [include])),
  ];
}

function whyAnswer(start, goal, graph) {
  const readings = readingsFrom(start);
  const found = readings.map((follows) => ({ follows, chains: chainsBetween(start, goal, follows) })).filter(({ chains }) => chains.length);
  const provedChains = readings.map((follows) => shortestChain(start, goal, (include) => follows(include) && !include.likely));
  const [proved] = provedChains.filter(Boolean).sort((a, b) => a.length - b.length);
  const doubts = doubtsAbout(start, goal);
  const certain = proved || found.some(({ chains }) => chains.some((chain) => !guessesIn(chain))) || isShownByMap(start, goal, graph);
  return [
    element("h2", {}, `Why does ${start.label} include ${start === goal ? "itself" : goal.label}?`),
    found.length ? routesAnswer(found, proved, doubts, certain, graph)
      : certain ? say("A map shows that it does, but no chain is known.")
      : noChainAnswer(start, goal, doubts, graph),
  ];
}

function dropsAnswer(start, direct) {
  if (!start.includes.some((include) => include.to === direct && followedOnPage(start, "includes")(include))) {
    return element("h2", {}, `${direct.label} is not a known direct include of ${start.label}`);
  }
  const dropped = droppedWithout(start, direct);
  const doubt = start.belowDoubt ? " Includes that the input does not tell may offer other routes." : "";
  const externals = dropped.filter((file) => file.external);
  const own = dropped.filter((file) => !file.external);
  return [
    element("h2", {}, `Without ${direct.label}, ${plural(own.length, "file")} would drop out`),
    element("p", { class: "status" }, `That does not make the include safe to remove: the code may need them.${doubt}`),
    listOf("names", own.map(fileLink)),
    externals.length > 0 && [element("h3", {}, "And these external headers"), listOf("names", externals.map(fileLink))],
  ];
}
