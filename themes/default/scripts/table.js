// Sorts and filters a table, as the address says: #filter=util&sort=-2. One that continues on further pages loads all its rows first.
function enableTable(box, index) {
  const body = box.querySelector("tbody");
  const heads = [...box.querySelectorAll("th")];
  const total = box.dataset.script ? Number(box.dataset.total) : body.rows.length;
  const firstRows = body.rows.length;
  const STEP = 200;
  const [FILTER, SORT, ROWS] = ["filter", "sort", "rows"].map((name) => (index ? `${name}${index + 1}` : name));
  const limit = () => Number(address[ROWS]) || firstRows;
  const wanted = () => [FILTER, SORT, ROWS].map((name) => address[name] ?? "").join();
  let loading;
  let shown = ",,";

  const filter = element("input", {
    type: "search", placeholder: "Filter", "aria-label": "Filter the table", input: () => changeAddress({ [FILTER]: filter.value || undefined }),
  });
  const status = element("span", { role: "status" });
  const more = button({ class: "button", click: () => changeAddress({ [ROWS]: limit() + STEP }) }, "Show more");

  async function loadRows() {
    if (!box.dataset.script) return [...body.rows];
    // These rows were rendered, and escaped, by the same template as the page's own.
    const parsed = element("template", {});
    parsed.innerHTML = (await loadData(box.dataset.script)).join("");
    return [...parsed.content.children];
  }

  // A row stays if it has every word, or if the text is a path of a file in it. The file named comes first.
  function filtered(rows, typed, graph) {
    const words = typed.normalize().toLowerCase().split(/\s+/);
    const [named, stays] = [filesCalled(graph.files, typed), pathFilter(graph.files, typed)];
    const isNamed = (row) => named.includes(row.files[0]);
    return rows.filter((row) => {
      row.words ??= [...row.cells].filter((cell) => cell.className !== "n").map((cell) => cell.textContent).join(" ").normalize().toLowerCase();
      row.files ??= [...row.querySelectorAll("td > a")].map((link) => fileOfLink(graph, link)).filter(Boolean);
      return words.every((word) => row.words.includes(word)) || row.files.some(stays);
    }).sort((a, b) => isNamed(b) - isNamed(a));
  }

  // `order` counts columns from 1, and is negative for largest first.
  function sorted(rows, order) {
    const column = Math.abs(order) - 1;
    heads.forEach((head, at) => (head.ariaSort = at === column ? (order < 0 ? "descending" : "ascending") : null));
    if (!heads[column]) return rows;
    const numeric = heads[column].className === "n";
    const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const valueOf = (cell) => {
      const text = cell.dataset.value ?? (cell.querySelector("summary") ?? cell.firstChild ?? cell).textContent;
      return numeric ? parseInt(text.replaceAll(",", ""), 10) || 0 : text;
    };
    const values = new Map(rows.map((row) => [row, valueOf(row.cells[column])]));
    const last = (row) => row.classList.contains("isolated") && !numeric;
    return rows.toSorted((a, b) => last(a) - last(b) || compare(values.get(a), values.get(b)) * Math.sign(order));
  }

  async function update() {
    if (shown === wanted()) return;
    const [mine, typed] = [(shown = wanted()), address[FILTER] ?? ""];
    if (filter.value !== typed) filter.value = typed;
    retryLoads();
    const [rows, graph] = await Promise.all([(loading ??= loadRows()), typed && loadGraph()]);
    if (mine !== shown) return;
    const matching = sorted(typed ? filtered(rows, typed, graph) : rows, Number(address[SORT]));
    body.replaceChildren(...matching.slice(0, limit()));
    report(matching.length);
  }

  function report(matching) {
    status.textContent = matching > limit() ? `${limit().toLocaleString("en")} of ${plural(matching, "row")}` : plural(matching, "row");
    more.hidden = matching <= limit();
  }

  heads.forEach((head, column) => {
    const firstOrder = head.className === "n" ? -column - 1 : column + 1;
    const click = () => changeAddress({ [SORT]: Number(address[SORT]) === firstOrder ? -firstOrder : firstOrder });
    head.replaceChildren(button({ click }, head.textContent));
  });
  if (box.dataset.script) box.querySelector(".pager").replaceWith(element("div", { class: "table-tools" }, more));
  box.prepend(element("div", { class: "table-tools" }, filter, status));
  report(total);
  followAddress(update);
}

document.querySelectorAll(".table").forEach(enableTable);
