// A column of the walk: a file, and what it includes or what includes it. Rows are made as they scroll into view.
const ROWS_AT_ONCE = 100;
const ROWS_WITHOUT_FILTER = 12;
const DOUBT_MARKS = "≥12: at least 12. 12?: counts likely includes too. ?: none known.";

// Why the column may lack rows, or why it has none.
function columnRemarks(file, direction, empty, graph) {
  const unless = graph.excluded ? ", but for files left out of this site" : "";
  if (direction === "included-by") {
    if (!file.dependantsComplete) return ["The input may not show every file that includes it."];
    return empty ? [`No include that was followed leads to it${unless}.`] : [];
  }
  if (file.external) return [insideUnknown(file)];
  return file.gaps.length ? file.gaps.map((gap) => gap.sentence) : empty ? [`It includes nothing${unless}.`] : [];
}

// `path` holds the files up to this one. `pick` is told the include chosen, and `narrowed` each change of the filter.
function walkColumn(graph, file, direction, path, pick, narrowed) {
  const { list, end } = DIRECTIONS[direction];
  const forwards = direction === "includes";
  const [root] = path;
  const countOf = (include) => beyond(include[end], direction, root).count;
  const groups = [forwards ? "Includes" : "Included by", "External", "Not followed"];
  const placeOf = (include) => (whyNotFollowed(include, direction, root) ? 2 : Number(include[end].external));
  const groupOf = (include) => groups[placeOf(include)];
  // Includes keep the order of the source. Dependants have none, so those that lead furthest come first.
  const all = file[list].toSorted((a, b) => placeOf(a) - placeOf(b) || (forwards ? 0 : countOf(b) - countOf(a)));
  const look = {
    root, direction, path,
    heaviest: all.reduce((most, include) => Math.max(most, countOf(include)), 1),
    weighed: forwards && all.some((include) => include.to.weight !== null),
  };
  const rows = new Map();
  let waiting, only, chosen, group, groupList, matching;

  const input = element("input", {
    type: "search", placeholder: `Filter ${plural(all.length, "row")}`, "aria-label": `Filter the column of ${file.label}`,
    input: () => (fill(), narrowed({ filter: input.value || undefined })),
  });
  const showAll = button({ click: () => (narrow(undefined, ""), narrowed({ only: undefined, filter: undefined }), focus()) }, "Show all");
  const status = element("p", { class: "narrowed", role: "status" });
  const body = element("div", {});
  // No stop for Tab: that would scroll to it, which loads the rows and takes it away. The arrow keys load them too.
  const more = button({ class: "more", tabindex: "-1", click: () => addRows()?.focus() });
  const marks = all.some((include) => !include[end].external && beyond(include[end], direction, root).doubt) ? [DOUBT_MARKS] : [];
  const remarks = [...columnRemarks(file, direction, !all.length, graph), ...marks].map((remark) => element("p", { class: "remark" }, remark));
  const scroller = element("div", { class: "rows" }, body, more, remarks);
  const folder = file.external ? "external header" : file.path.slice(0, file.path.lastIndexOf("/") + 1);
  const title = fileLink(file);
  const view = element("div", { class: `walk-column${all.some((include) => include.line) ? "" : " unnumbered"}`, role: "group", "aria-label": file.label },
    element("header", {}, title, element("small", { class: "size" }, file.lines !== null && plural(file.lines, "line")),
      element("small", { class: "folder", title: folder }, folder),
      all.length > ROWS_WITHOUT_FILTER && input, status),
    scroller);

  function addRow(include) {
    if (group !== groupOf(include)) {
      group = groupOf(include);
      const members = matching.filter((other) => groupOf(other) === group);
      const legend = members.some((other) => !other[end].external) && [
        element("span", { class: "beyond" }, forwards ? "pulls in" : "dependants"), look.weighed && element("span", { class: "weight" }, "lines")];
      groupList = element("ul", { "aria-label": group });
      body.append(element("p", { class: "walk-group" }, element("b", {}, `${group} · ${members.length.toLocaleString("en")}`), legend), groupList);
    }
    const row = walkRow(include, look);
    row.addEventListener("click", () => pick(include));
    rows.set(include, row);
    groupList.append(element("li", {}, row));
    return row;
  }

  function addRows() {
    const [first] = waiting.splice(0, ROWS_AT_ONCE).map(addRow);
    more.hidden = !waiting.length;
    more.textContent = `${waiting.length.toLocaleString("en")} more`;
    return first;
  }

  function fill() {
    const stays = input.value ? pathFilter(all.map((include) => include[end]), input.value) : isAny;
    const keys = only && new Set(only.split(","));
    matching = all.filter((include) => (!keys || keys.has(include[end].key)) && stays(include[end]));
    // A chosen row far down would need all the rows above it, so it goes first.
    waiting = matching.indexOf(chosen) < ROWS_AT_ONCE ? [...matching] : [chosen, ...matching.filter((include) => include !== chosen)];
    group = undefined;
    rows.clear();
    body.replaceChildren();
    scroller.scrollTop = 0;
    addRows();
    status.replaceChildren(...(matching.length < all.length ? [`${matching.length.toLocaleString("en")} of ${plural(all.length, "row")} `, showAll] : []));
    mark();
  }

  function mark() {
    for (const [include, row] of rows) {
      row.setAttribute("aria-current", include === chosen);
      row.tabIndex = include === (rows.has(chosen) ? chosen : matching[0]) ? 0 : -1;
    }
  }

  function narrow(keys, text) {
    if (keys === only && text === input.value && matching) return;
    [only, input.value] = [keys, text];
    fill();
  }

  function choose(include) {
    chosen = include;
    if (include && !rows.has(include)) {
      [only, input.value] = [undefined, ""];
      fill();
    } else mark();
  }

  // Scrolls this column alone; scrollIntoView would move the page too.
  function revealChosen() {
    const row = rows.get(chosen)?.getBoundingClientRect();
    const frame = scroller.getBoundingClientRect();
    if (row && (row.top < frame.top || row.bottom > frame.bottom + 1)) scroller.scrollTop += row.top - frame.top - frame.height / 2;
  }

  function focus() {
    (scroller.querySelector('.step[tabindex="0"]') ?? title).focus({ preventScroll: true });
  }

  scroller.addEventListener("scroll", () => scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight && addRows());
  return { file, view, narrow, choose, revealChosen, focus };
}
