// Choosing an arrow tells the includes that it stands for, or in a diagram its meaning. The note stays at the picture's foot, so it never strays.
function enableArrows({ svg, pane, boxes, arrows, arrowAt }) {
  const MOST_CITED = 200;
  const figure = svg.closest("figure");
  const labelOf = (box) => svg.dataset.diagram
    ? boxes[box].getAttribute("aria-label").split("\n")[0]
    : boxes[box].querySelector("text").firstChild.textContent + (boxes[box].matches(".im-list") ? " and others" : "");
  const list = (rows) => element("ul", {}, rows.map((row) => element("li", {}, row)));
  let chosen, note;

  function close() {
    chosen?.classList.remove("im-chosen");
    note?.remove();
    chosen = note = undefined;
  }

  function contentFor(graph, arrow) {
    const [from, to] = [boxes[arrow.dataset.from], boxes[arrow.dataset.to]];
    const included = new Set(filesIn(graph, to));
    const followed = !arrow.matches(".im-conditional");
    const [root] = svg.dataset.direction && followed ? filesIn(graph, svg.querySelector(".im-root")) : [];
    const isDrawn = root ? followedOnPage(root, svg.dataset.direction) : (include) => isFollowed(include) === followed;
    const includes = filesIn(graph, from).flatMap((file) => file.includes).filter((include) => included.has(include.to) && isDrawn(include));
    if (arrow.matches(".im-removed")) return list([`Removed: the include of ${labelOf(arrow.dataset.to)} in ${labelOf(arrow.dataset.from)}.`]);
    if (!includes.length) return list([`${arrow.getAttribute("aria-label")}. ${arrow.textContent}`]);
    if (from.matches(IS_PART)) {
      const count = `${plural(includes.length, "include")} from ${labelOf(arrow.dataset.from)} to ${labelOf(arrow.dataset.to)}`;
      return [element("b", {}, count), list(includes.map(citation))];
    }
    const rows = includes.slice(0, MOST_CITED).map(citation);
    if (includes.length > MOST_CITED) rows.push("The grey box leads to the rest.");
    return list(rows);
  }

  // The key's words for its kind, then its label.
  function meaningOf(arrow) {
    const key = figure.querySelector(`.${arrow.classList[0].replace("im-", "im-key-")}`)?.textContent.split(": ")[1];
    const label = arrow.nextElementSibling.nextElementSibling;
    const lines = label?.matches(".im-label") ? [...label.children].map((line) => line.textContent) : [];
    return [key && `: ${key}`, lines.length && ` ${lines.join("\n").replaceAll("\n  ", "").replaceAll("\n", ", ")}`].filter(Boolean).join("");
  }

  function dismiss() {
    chosen.focus({ preventScroll: true });
    close();
  }

  async function choose(arrow) {
    const content = svg.dataset.diagram ? list([arrow.getAttribute("aria-label")]) : contentFor(await loadGraph(), arrow);
    close();
    chosen = arrow;
    arrow.classList.add("im-chosen");
    note = element("div", { class: "im-note", role: "group", lang: "en", tabindex: "-1", "aria-label": arrow.getAttribute("aria-label") },
      element("div", {}, content), button({ "aria-label": "Close", click: dismiss }, "×"));
    pane.after(note);
    note.focus({ preventScroll: true });
  }

  // An arrow that is a link already says where its includes are.
  for (const arrow of arrows.filter((arrow) => !arrow.closest("a"))) {
    arrow.setAttribute("role", "button");
    arrow.setAttribute("aria-label", `Arrow from ${labelOf(arrow.dataset.from)} to ${labelOf(arrow.dataset.to)}${svg.dataset.diagram ? meaningOf(arrow) : ""}`);
  }
  svg.addEventListener("click", (event) => {
    const arrow = arrowAt(event.target);
    if (event.defaultPrevented) return;
    if (!arrow) close();
    else if (!arrow.closest("a")) choose(arrow);
    else if (!event.target.closest("a")) activate(arrow);
  });
  figure.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !chosen) return;
    event.preventDefault(); // leaves the full-screen view open
    dismiss();
  });
}
