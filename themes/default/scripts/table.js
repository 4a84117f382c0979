// Sorts and filters a table. One that continues on further pages loads all its rows first.
function enableTable(box) {
  const body = box.querySelector("tbody");
  const heads = [...box.querySelectorAll("th")];
  const total = box.dataset.script ? Number(box.dataset.total) : body.rows.length;
  const firstRows = body.rows.length;
  const STEP = 200;
  let rows = [...body.rows];
  let limit = firstRows;
  let loading;

  const filter = element("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the table", input: () => update() });
  const status = element("span", { role: "status" });
  const more = button({ class: "button", click: () => update(() => (limit += STEP)) }, "Show more");

  function loadRows() {
    loading ??= !box.dataset.script || loadData(box.dataset.script).then((markup) => {
      // These rows were rendered, and escaped, by the same template as the page's own.
      const parsed = element("template", {});
      parsed.innerHTML = markup.join("");
      rows = [...parsed.content.children];
    });
    return loading;
  }

  async function update(change) {
    await loadRows();
    change?.();
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = rows.filter((row) => {
      row.words ??= [...row.cells].filter((cell) => cell.className !== "n").map((cell) => cell.textContent).join(" ").toLowerCase();
      return words.every((word) => row.words.includes(word));
    });
    body.replaceChildren(...matching.slice(0, limit));
    report(matching.length);
  }

  function report(matching) {
    status.textContent = matching > limit ? `${limit.toLocaleString("en")} of ${plural(matching, "row")}` : plural(matching, "row");
    more.hidden = matching <= limit;
  }

  function sortBy(head, column) {
    const numeric = head.className === "n";
    const order = head.getAttribute("aria-sort");
    const descending = order ? order === "ascending" : numeric;
    const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const valueOf = (cell) => {
      const text = cell.dataset.value ?? (cell.querySelector("summary") ?? cell.firstChild ?? cell).textContent;
      return numeric ? parseInt(text.replaceAll(",", ""), 10) : text;
    };
    const values = new Map(rows.map((row) => [row, valueOf(row.cells[column])]));
    const last = (row) => row.classList.contains("isolated") && !numeric;
    rows.sort((a, b) => last(a) - last(b) || compare(values.get(a), values.get(b)) * (descending ? -1 : 1));
    for (const other of heads) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", descending ? "descending" : "ascending");
  }

  heads.forEach((head, column) => head.replaceChildren(button({ click: () => update(() => sortBy(head, column)) }, head.textContent)));
  if (box.dataset.script) box.querySelector(".pager").replaceWith(element("div", { class: "table-tools" }, more));
  box.prepend(element("div", { class: "table-tools" }, filter, status));
  report(total);
}

document.querySelectorAll(".table").forEach(enableTable);
