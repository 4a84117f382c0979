// Answers in place on a file's page. The address holds the question: #why=, #why-from= or #drops=.
const filePage = document.querySelector(".file");

function hop(include) {
  const [start, anchor] = include.from.source ?? [];
  const line = String(include.line);
  const text = `→${include.line ? ` line ${line} →` : ""}`;
  const href = start && include.line && fromRoot(start + anchor.replace("{line}", line).replace("{00line}", line.padStart(5, "0")));
  return [
    " ", href ? element("a", { class: "hop", href }, text) : element("span", { class: "hop" }, text), " ",
    include.likely && element("i", { class: "tag likely" }, "likely"), " ", fileLink(include.to),
  ];
}

function chainList(heading, chains) {
  const rows = chains.map((chain) => element("li", {}, fileLink(chain[0].from), chain.flatMap(hop)));
  return rows.length ? [element("h3", {}, heading), element("ul", { class: "chains" }, rows)] : [];
}

function whyAnswer(start, goal, graph) {
  const chains = chainsBetween(start, goal);
  const known = allChainsKnown(start, goal) ? "" : " known";
  const certain = reachesForCertain(start, goal);
  const say = (text) => element("p", {}, text);
  const parts = [element("h2", {}, `Why does ${start.label} include ${goal.label}?`)];
  if (!chains.length) {
    if (certain) return [...parts, say("A map shows that it does, but no chain is known.")];
    if (known || start.external) return [...parts, say("No chain is known, but the input does not tell every include.")];
    return [...parts, say(`It does not, ${graph.excluded ? "unless through a file left out of this site" : "directly or through other files"}.`)];
  }
  if (guessesIn(chains[0])) {
    parts.push(say(`${certain ? "That it does is certain" : "It likely does"}; this chain rests on likely includes.`));
  }
  parts.push(...chainList(`Shortest${known} chain`, chains.slice(0, 1)));
  parts.push(...chainList("Through its other direct includes", chains.slice(1)));
  const unavoidable = unavoidableIn(chains[0]);
  if (unavoidable.length === chains[0].length) parts.push(say(`This is the only${known} route.`));
  else if (unavoidable.length) parts.push(...chainList(`Every${known} route crosses`, unavoidable.map((include) => [include])));
  else parts.push(say("No single include lies on every route."));
  return parts;
}

function dropsAnswer(start, direct) {
  if (!start.includes.some((include) => include.to === direct)) {
    return element("h2", {}, `${direct.label} is not a known direct include of ${start.label}`);
  }
  const dropped = droppedWithout(start, direct);
  const doubt = allIncludesKnown(start, false) ? "" : " Includes that the input does not tell may offer other routes.";
  const names = (files) => element("ul", { class: "names" }, files.map((file) => element("li", {}, fileLink(file))));
  const externals = dropped.filter((file) => file.external);
  const own = dropped.filter((file) => !file.external);
  return [
    element("h2", {}, `Without ${direct.label}, ${plural(own.length, "file")} would drop out`),
    element("p", { class: "status" }, `That does not make the include safe to remove: the code may need them.${doubt}`),
    names(own),
    ...(externals.length ? [element("h3", {}, "And these external headers"), names(externals)] : []),
  ];
}

const ANSWERS = { why: whyAnswer, "why-from": (own, other, graph) => whyAnswer(other, own, graph), drops: dropsAnswer };

// `row` is the list row that asked; without one the answer stands under the page's header.
async function answer(kind, key, row) {
  const graph = await loadGraph();
  const own = graph.byKey.get(filePage.dataset.key);
  const other = findFile(graph, key);
  const asker = document.activeElement;
  document.querySelector(".answer")?.remove();
  const close = () => {
    panel.remove();
    history.replaceState(null, "", location.pathname + location.search);
    asker?.focus();
  };
  const panel = element("section", { class: "answer", tabindex: "-1", "aria-label": "Answer", keydown: (event) => event.key === "Escape" && close() },
    other ? ANSWERS[kind](own, other, graph) : element("h2", {}, `This site has no file called ${key}`),
    button({ class: "close", "aria-label": "Close the answer", click: close }, "×"));
  if (row) row.append(panel);
  else filePage.insertBefore(panel, filePage.querySelector(":scope > header")?.nextSibling ?? filePage.firstChild);
  history.replaceState(null, "", `#${kind}=${encodeURI(key)}`);
  panel.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}

const questionFor = (direction) => (direction === "includes" ? "why" : "why-from");

function addWhyButtons(list) {
  const kind = questionFor(list.closest("[data-why]").dataset.why);
  for (const link of list.querySelectorAll("li > a")) {
    const page = decodeURI(link.href.slice(siteRoot.href.length, -".html".length));
    const key = page.startsWith("files/") ? page.slice("files/".length) : `~${page}`;
    const click = () => answer(kind, key, link.parentNode);
    link.parentNode.append(button({ class: "ask", "aria-label": `why ${link.textContent}?`, click }, "why?"));
  }
}

function enableQuestionBox(box) {
  let below, above, choices;
  // Files with a chain are favoured; any other can still be asked about, and gets a "no".
  function entriesOf(graph) {
    const own = graph.byKey.get(filePage.dataset.key);
    below ??= reachedFrom(own, "includes");
    above ??= reachedFrom(own, "included-by");
    choices ??= graph.files.filter((file) => file !== own).map((file) => ({ ...file, file, bonus: below.has(file) ? 14 : above.has(file) ? 7 : 0 }));
    return choices;
  }
  function pick({ file }) {
    const upwards = !below.has(file) && (above.has(file) || box.dataset.direction !== "includes");
    answer(upwards ? "why-from" : "why", file.key);
  }
  enablePicker(box, "why", entriesOf, pick);
}

function answerFromAddress() {
  const [, kind, key] = location.hash.match(/^#(why|why-from|drops)=(.+)/) ?? [];
  if (kind) answer(kind, new URLSearchParams(`key=${key.replaceAll("+", "%2B")}`).get("key"));
}

if (filePage) {
  filePage.querySelectorAll("[data-why]").forEach(addWhyButtons);
  filePage.querySelectorAll(".why").forEach(enableQuestionBox);
  for (const fact of filePage.querySelectorAll("[data-drops]")) {
    const click = () => answer("drops", fact.dataset.drops, fact.closest("li"));
    fact.replaceChildren(button({ click }, fact.textContent));
  }
  answerFromAddress();
  addEventListener("hashchange", answerFromAddress);
}
