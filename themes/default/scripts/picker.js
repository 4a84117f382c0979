// A text box with suggestions: the arrow keys choose one, and Enter takes it.
function enablePicker(box, name, entriesOf, pick, bonusOf = () => 0) {
  const input = box.querySelector("input");
  const list = element("ul", { class: "suggestions", id: `im-${name}`, role: "listbox", "aria-label": "Suggestions", hidden: "" });
  let hits = [];
  let chosen = 0;
  box.append(list);
  const roles = { role: "combobox", "aria-controls": list.id, "aria-expanded": "false", "aria-autocomplete": "list", autocomplete: "off", spellcheck: "false" };
  for (const [attribute, value] of Object.entries(roles)) input.setAttribute(attribute, value);

  function setOpen(open) {
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
    if (!open) input.removeAttribute("aria-activedescendant");
  }

  function choose(index) {
    if (!hits.length) return;
    chosen = (index + hits.length) % hits.length;
    [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === chosen));
    input.setAttribute("aria-activedescendant", list.children[chosen].id);
  }

  function take(hit) {
    setOpen(false);
    input.value = "";
    pick(hit.entry);
  }

  function option(hit, index) {
    const { label, path, brief } = hit.entry;
    const letters = label.normalize().split("").map((letter, place) => (hit.places.includes(place) ? element("mark", {}, letter) : letter));
    const detail = [path === label ? "" : path, brief].filter(Boolean).join(" · ");
    const row = element("li", { id: `${list.id}-${index}`, role: "option", title: path, click: () => take(hit) }, letters, element("small", {}, detail));
    row.normalize();
    return row;
  }

  async function suggest() {
    const entries = entriesOf(await loadGraph());
    const typed = input.value.trim();
    hits = typed ? bestMatches(entries, typed, 10, bonusOf) : [];
    const nothing = element("li", { role: "option", "aria-disabled": "true", class: "muted" }, "No such file");
    list.replaceChildren(...(hits.length ? hits.map(option) : [nothing]));
    setOpen(Boolean(typed) && document.activeElement === input);
    choose(0);
  }

  let suggesting;
  const refresh = () => (suggesting = suggest());
  input.addEventListener("focus", refresh);
  input.addEventListener("input", refresh);
  input.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus, and so the list
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") setOpen(false);
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    await suggesting;
    if (step) choose(chosen + step);
    else if (hits.length && !list.hidden) take(hits[chosen]);
  });
}
