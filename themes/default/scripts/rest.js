// In a very deep project an indirect list stops at the nearest files; this loads the rest.
for (const remark of document.querySelectorAll("[data-rest]")) {
  async function showRest() {
    const own = (await loadGraph()).byKey.get(filePage.dataset.key);
    const shown = new Set([...remark.closest("section").querySelectorAll(".names a, .directives a")].map((link) => link.href));
    const proved = reachedFrom(own, remark.dataset.rest, (include) => !include.likely);
    const rows = [...reachedFrom(own, remark.dataset.rest).keys()]
      .filter((file) => !shown.has(fromRoot(file.page)))
      .map((file) => element("li", {}, fileLink(file), " ", !proved.has(file) && element("i", { class: "tag likely" }, "likely")));
    const list = element("ul", { class: "names" }, rows);
    remark.replaceWith(list);
    addWhyButtons(list);
  }
  remark.replaceChildren("These are the nearest. ", button({ class: "button", click: showRest }, "Show the rest"));
}
