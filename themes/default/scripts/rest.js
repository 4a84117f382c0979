// In a very deep project an indirect list stops at the nearest files; this loads the rest.
for (const remark of document.querySelectorAll("[data-rest]")) {
  const externals = remark.dataset.rest === "externals";
  const direction = externals ? "includes" : remark.dataset.rest;

  async function showRest() {
    const graph = await loadGraph();
    const own = ownFile(graph);
    const { list, end } = DIRECTIONS[direction];
    const shown = new Set([...remark.closest("[data-why]").querySelectorAll(".names a")].map((link) => fileOfLink(graph, link)));
    for (const include of own[list].filter(isFollowed)) shown.add(include[end]);
    const sure = surelyReached(own, direction, graph);
    const rest = [...reachedFrom(own, direction, followedOnPage(own, direction)).keys()].filter((file) => file.external === externals && !shown.has(file));
    const names = listOf("names", rest.map((file) => [fileLink(file), " ", !sure.has(file) && tag("likely")]));
    remark.replaceWith(rest.length ? names : element("p", { class: "pager" }, "The other files add none."));
    if (rest.length) addWhyButtons(names);
  }
  remark.replaceChildren("These are the nearest. ", button({ class: "button", click: showRest }, `Show the rest${externals ? " of the external headers" : ""}`));
}
