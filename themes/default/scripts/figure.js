function enableFigures() {
  for (const figure of document.querySelectorAll("figure.includemap-graph")) {
    const svg = figure.querySelector(".im-svg");
    enableHighlight(svg);
    enableFolds(svg);
    const label = "Full screen";
    svg.after(button({ class: "im-expand", title: label, "aria-label": label, click: () => openFullScreen(figure, svg) }));
  }
}

// Browsers ignore `defer` in XHTML, which Doxygen's pages may be.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", enableFigures);
else enableFigures();
