// Answers in place on a file's page. The address holds the question: #why=, #why-from= or #drops=.
const filePage = document.querySelector(".file");
const ownFile = (graph) => graph.byKey.get(filePage.dataset.key);
const ANSWERS = { why: whyAnswer, "why-from": (own, other, graph) => whyAnswer(other, own, graph), drops: dropsAnswer };
const NO_QUESTION = { why: undefined, "why-from": undefined, drops: undefined };
const QUESTIONS = {
  includes: { kind: "why", words: "Why does it include…" },
  "included-by": { kind: "why-from", words: "Why is it included by…" },
};
let answered, askingRow;

// A key that is also the end of a namesake's path would be a doubtful name, so the whole path stands for it.
function nameOf(file, { files }) {
  return filesCalled(files, file.key).length > 1 && filesCalled(files, file.path).length === 1 ? file.path : file.key;
}

// `row` is the list row that asks; without one the answer stands under the page's header.
async function ask(kind, key, row) {
  const graph = await loadGraph();
  [answered, askingRow] = [undefined, row];
  changeAddress({ ...NO_QUESTION, [kind]: graph.byKey.has(key) ? nameOf(graph.byKey.get(key), graph) : key });
}

function answerFor(graph, kind, name) {
  const keyed = graph.byKey.get(name);
  const files = keyed && (kind === "drops" || nameOf(keyed, graph) === name) ? [keyed] : filesCalled(graph.files, name);
  if (files.length === 1) return ANSWERS[kind](ownFile(graph), files[0], graph);
  const choices = files.length ? files : bestMatches(graph.files, name, 5, () => 0).map((hit) => hit.entry);
  const links = choices.map((file) => element("a", { href: hashOf({ ...address, [kind]: nameOf(file, graph) }) }, file.path));
  return [element("h2", {}, files.length ? `${name} could be ${plural(files.length, "file")}` : `This site has no file called ${name}`),
    links.length > 0 && [say(files.length ? "Which one do you mean?" : "Did you mean one of these?"), listOf("names", links)]];
}

async function showAnswer() {
  const kind = Object.keys(ANSWERS).find((name) => address[name]);
  const question = kind && `${kind}=${address[kind]}`;
  if (question === answered) return;
  const [name, row, asker] = [address[kind], askingRow, document.activeElement];
  [answered, askingRow] = [question, undefined];
  const graph = kind && (await loadGraph());
  if (question !== answered) return;
  document.querySelector(".answer")?.remove();
  if (!kind) return;
  const close = () => changeAddress(NO_QUESTION).then(() => asker?.focus());
  const panel = element("section", { class: "answer", tabindex: "-1", "aria-label": "Answer", keydown: (event) => event.key === "Escape" && close() },
    answerFor(graph, kind, name), button({ class: "close", "aria-label": "Close the answer", click: close }, "×"));
  if (row) row.append(panel);
  else filePage.insertBefore(panel, filePage.querySelector(":scope > header")?.nextSibling ?? filePage.firstChild);
  panel.focus({ preventScroll: true });
  if (!address.at) panel.scrollIntoView({ block: "nearest" });
}

function addWhyButtons(list) {
  const kind = list.closest("[data-why]").dataset.why === "includes" ? "why" : "why-from";
  for (const link of list.querySelectorAll("li > a")) {
    const click = async () => ask(kind, fileOfLink(await loadGraph(), link)?.key ?? link.textContent, link.parentNode);
    link.parentNode.append(button({ class: "ask", "aria-label": `why ${link.textContent}?`, click }, "why?"));
  }
}

// The box asks in the direction of the tab that is shown.
function aimQuestionBox(direction) {
  const box = document.querySelector(".why");
  if (!box) return;
  box.dataset.direction = direction;
  box.querySelector("input").placeholder = QUESTIONS[direction].words;
}

function enableQuestionBox(box) {
  const reached = {};
  function entriesOf(graph) {
    const { direction } = box.dataset;
    reached[direction] ??= reachedFrom(ownFile(graph), direction, isAny);
    return graph.files;
  }
  function pick(file) {
    ask(QUESTIONS[box.dataset.direction].kind, file.key);
  }
  // Files with a chain are favoured; any other can still be asked about, and gets a "no".
  function bonusOf(file) {
    return reached[box.dataset.direction].has(file) ? 14 : 0;
  }
  enablePicker(box, "why", entriesOf, pick, bonusOf);
}

if (filePage) {
  filePage.querySelectorAll("[data-why]").forEach(addWhyButtons);
  filePage.querySelectorAll(".why").forEach(enableQuestionBox);
  for (const fact of filePage.querySelectorAll("[data-drops]")) {
    fact.replaceChildren(button({ click: () => ask("drops", fact.dataset.drops, fact.closest("li")) }, fact.textContent));
  }
  followAddress(showAnswer);
}
