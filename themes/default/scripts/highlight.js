// Pointing at a box, or focusing it, lights up its chains and shows its path and brief. An arrow lights up its ends.
function enableHighlight({ svg, boxes, arrows, arrowAt }) {
  const tip = element("div", { class: "im-tip", "aria-hidden": "true" });
  let link;
  const placeTip = () => tip.isConnected && placeBeside(tip, link.getBoundingClientRect());

  // The browser's own tooltip would cover ours.
  for (const title of svg.querySelectorAll("a > title")) {
    title.parentNode.setAttribute("aria-label", title.textContent);
    title.remove();
  }

  function light(start, near, far) {
    const reached = new Set([String(start)]);
    for (const box of reached) {
      boxes[box].classList.add("im-on");
      for (const arrow of arrows) {
        if (arrow.dataset[near] !== box) continue;
        arrow.classList.add("im-on");
        reached.add(arrow.dataset[far]);
      }
    }
  }

  function clear() {
    svg.classList.remove("im-lit");
    for (const part of svg.querySelectorAll(".im-on, .im-here")) part.classList.remove("im-on", "im-here");
    tip.remove();
  }

  function show({ target }) {
    clear();
    const arrow = arrowAt(target);
    if (arrow) for (const part of [arrow, boxes[arrow.dataset.from], boxes[arrow.dataset.to]]) part.classList.add("im-here");
    const box = target.closest(".im-box");
    if (!box) return;
    svg.classList.add("im-lit");
    box.classList.add("im-here");
    light(boxes.indexOf(box), "from", "to");
    light(boxes.indexOf(box), "to", "from");
    link = target.closest("a[aria-label]");
    if (!link) return;
    const [path, brief = ""] = link.getAttribute("aria-label").split("\n");
    tip.replaceChildren(element("b", {}, path), target.closest(`${OPENS_WALK}, .im-pad`) ? "Choose to walk on from here." : brief);
    svg.after(tip);
    placeTip();
  }

  svg.addEventListener("pointerover", show);
  svg.addEventListener("pointerleave", clear);
  // Tracking focus on the document keeps Chromium from making the <svg> itself a tab stop.
  document.addEventListener("focusin", (event) => (svg.contains(event.target) ? show(event) : clear()));
  document.addEventListener("keydown", (event) => event.key === "Escape" && clear());
  document.addEventListener("scroll", placeTip, true);
  svg.addEventListener("click", () => tip.remove());
}
