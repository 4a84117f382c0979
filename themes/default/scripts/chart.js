// Where the chart has to scroll, its upright axis and the name of the other stay in view.
function enableChart(frame) {
  const svg = frame.querySelector("svg");
  const axisEnd = Number(svg.querySelector('.tick[text-anchor="end"]').getAttribute("x"));

  function follow() {
    const chart = svg.getBoundingClientRect();
    const seen = frame.getBoundingClientRect();
    const scale = chart.width / svg.viewBox.baseVal.width;
    const hidden = (seen.left - chart.left) / scale;
    svg.style.setProperty("--hidden", `${hidden}px`);
    svg.style.setProperty("--hidden-after", `${(chart.right - seen.right) / scale}px`);
    svg.style.setProperty("--axis-end", `${hidden + axisEnd}px`);
  }

  frame.addEventListener("scroll", follow);
  new ResizeObserver(follow).observe(frame);
}

document.querySelectorAll(".chart .scroll").forEach(enableChart);
