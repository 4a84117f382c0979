// The expandable tree. Each level is made when it is opened, so it goes to any depth.
function treeLevel(file, direction, above) {
  const [list, end] = DIRECTIONS[direction];
  const rows = file[list].map((include) => {
    const other = include[end];
    const loops = above.has(other);
    const known = direction === "includes" ? other.complete || other.external : other.dependantsComplete;
    const count = other[list].length;
    const remark = loops ? "cycle" : count ? `${count}${known ? "" : " known"}` : known ? "" : "none known";
    const row = element("li", {}, fileLink(other), " ",
      include.likely && element("i", { class: "tag likely" }, "likely"), " ", element("small", {}, remark));
    if (count && !loops) {
      const branch = element("details", {}, element("summary", { "aria-label": `Open ${other.label}` }));
      branch.addEventListener("toggle", () => branch.append(treeLevel(other, direction, new Set(above).add(other))), { once: true });
      row.append(branch);
    }
    return row;
  });
  return element("ul", {}, rows);
}

for (const walk of document.querySelectorAll(".walk")) {
  walk.addEventListener("toggle", async () => {
    const own = (await loadGraph()).byKey.get(filePage.dataset.key);
    const top = treeLevel(own, walk.dataset.direction, new Set([own]));
    top.className = "tree";
    walk.append(top);
  }, { once: true });
  // On a phone the tree stands in for the picture.
  if (matchMedia("(max-width: 860px)").matches && walk.closest("section").querySelectorAll("li").length < 60) walk.open = true;
}
