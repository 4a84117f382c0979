for (const figure of document.querySelectorAll("figure.includemap-graph")) {
  const svg = figure.querySelector(".im-svg");
  enableHighlight(svg);
  enableFolds(svg);
  const label = "Full screen";
  svg.after(button({ class: "im-expand", title: label, "aria-label": label, click: () => openFullScreen(figure, svg) }));
}
