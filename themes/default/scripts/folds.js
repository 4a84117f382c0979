// A folded box opens to list its members. Without scripts it is a link to the page's lists.
function enableFolds(svg) {
  let open = null;

  function close(refocus) {
    if (!open) return;
    const { box, panel } = open;
    open = null;
    panel.remove();
    box.setAttribute("aria-expanded", "false");
    if (refocus) box.focus();
  }

  async function show(box) {
    const graph = await loadGraph();
    close(false);
    const rows = box.dataset.members.split(" ").map((key) => element("li", {}, fileLink(graph.byKey.get(key))));
    const more = box.dataset.count - rows.length;
    if (more) rows.push(element("li", {}, element("a", { href: box.getAttribute("href") }, `and ${plural(more, "more file")}`)));
    const name = box.getAttribute("aria-label");
    const closer = button({ "aria-label": "Close", click: () => close(true) }, "×");
    const panel = element("div", { class: "im-members", role: "dialog", "aria-label": name },
      element("header", {}, element("b", {}, name), closer), element("ul", {}, rows));
    svg.after(panel);
    placeBeside(panel, box.getBoundingClientRect());
    box.setAttribute("aria-expanded", "true");
    open = { box, panel };
    closer.focus({ preventScroll: true });
  }

  for (const box of svg.querySelectorAll(".im-fold")) {
    box.setAttribute("aria-expanded", "false");
    box.addEventListener("click", (event) => {
      if (event.defaultPrevented) return;
      event.preventDefault();
      if (open?.box === box) close(true);
      else show(box);
    });
  }
  document.addEventListener("pointerdown", (event) => {
    if (open && !open.panel.contains(event.target) && !open.box.contains(event.target)) close(false);
  });
  document.addEventListener("scroll", () => open && placeBeside(open.panel, open.box.getBoundingClientRect()), true);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !open) return;
    event.preventDefault(); // leaves the full-screen view open
    close(true);
  });
}
