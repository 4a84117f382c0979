// Brings each picture to life.

// Grey boxes only give context.
function busiest(boxes, arrows) {
  const ends = boxes.map((box) => (box.matches(".im-external") ? -Infinity : 0));
  for (const { dataset } of arrows) for (const end of [dataset.from, dataset.to]) ends[end]++;
  return boxes[ends.indexOf(Math.max(...ends))];
}

function twinOf(arrow, className) {
  const twin = document.createElementNS(arrow.namespaceURI, "path");
  twin.setAttribute("d", arrow.getAttribute("d"));
  twin.setAttribute("class", className);
  return twin;
}

function pictureIn(figure) {
  const svg = figure.querySelector(".im-svg");
  const arrows = [...svg.querySelectorAll("[data-from]")];
  // A line is hard to hit, so each has a wide unseen twin below them all.
  // A narrow twin lies above the wide ones, so that a click between two dashes does not go to a neighbour.
  const twins = new Map();
  for (const className of ["im-twin", "im-twin im-narrow"]) {
    for (const arrow of arrows) twins.set(twinOf(arrow, className), arrow);
  }
  svg.prepend(...twins.keys());
  const arrowAt = (target) => twins.get(target) ?? (target.matches(".im-head") ? target.previousElementSibling : target.closest("[data-from]"));
  const pane = element("div", { class: "im-pan" });
  svg.replaceWith(pane);
  pane.append(svg);
  const boxes = [...svg.querySelectorAll(".im-box")];
  return { figure, svg, pane, boxes, arrows, arrowAt, centre: svg.querySelector(".im-root") ?? busiest(boxes, arrows) };
}

// A picture is one stop for Tab. Left and right move among its boxes and marks; up and down visit their arrows too.
function enableKeys({ svg, boxes, arrows }) {
  const partsOf = (box) => [box, ...box.querySelectorAll("a, tspan")].filter((part) => part.matches("a[href], [role], [data-diagram] a"));
  const arrowsOf = (index) => arrows.filter((arrow) => Number(arrow.dataset.from) === index).map((arrow) => arrow.closest("a") ?? arrow);
  const stops = boxes.flatMap((box, index) => [...partsOf(box), ...arrowsOf(index)]);
  stops.forEach((stop, index) => stop.setAttribute("tabindex", index ? -1 : 0));
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (hasModifier(event)) return;
    if (step) {
      const among = /Up|Down/.test(event.key) ? stops : stops.filter((stop) => stop === event.target || stop.closest(".im-box"));
      moveTabStop(event.target, among.at((among.indexOf(event.target) + step) % among.length));
    } else if ((event.key === "Enter" || event.key === " ") && !event.target.matches("a")) activate(event.target);
    else return;
    event.preventDefault();
  });
}

function enableFigure(figure, number) {
  const picture = pictureIn(figure);
  if (inDoxygenPage) borrowColours(figure);
  for (const enable of [enableHighlight, enableWalkLinks, enableArrows, enableKeys, enablePanning]) enable(picture);
  enableFullScreen(picture, number);
}

// A page can hold hundreds of call graphs, so all but the first few wait until they come near.
function enableFigures() {
  const AT_ONCE = 6;
  if (inDoxygenPage) {
    noteFixedScheme();
    followPaneWidth();
  }
  const figures = [...document.querySelectorAll("figure.includemap-graph")];
  figures.forEach(prepareForPaper);
  const nearing = new IntersectionObserver((entries) => {
    for (const target of new Set(entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target))) {
      nearing.unobserve(target);
      enableFigure(target, figures.indexOf(target));
    }
  }, { rootMargin: "600px", scrollMargin: "600px" });
  figures.forEach((figure, number) => (number < AT_ONCE || !figure.closest(".im-diagram") ? enableFigure(figure, number) : nearing.observe(figure)));
}

// Browsers ignore `defer` in XHTML, which Doxygen's pages may be.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", enableFigures);
else enableFigures();
