// The full-screen view: drag or use the arrow keys to pan; pinch, scroll or use + and - to zoom.
function openFullScreen(figure, svg) {
  const natural = svg.getAttribute("viewBox");
  const { width, height } = svg.viewBox.baseVal;
  const pointers = new Map();
  let x, y, scale, dragged;

  function draw() {
    svg.setAttribute("viewBox", `${x} ${y} ${dialog.clientWidth / scale} ${dialog.clientHeight / scale}`);
  }

  function showWhole() {
    scale = Math.min(dialog.clientWidth / (width + 24), dialog.clientHeight / (height + 24), 1.6);
    x = (width - dialog.clientWidth / scale) / 2;
    y = (height - dialog.clientHeight / scale) / 2;
    draw();
  }

  function pan(across, down) {
    x -= across / scale;
    y -= down / scale;
    draw();
  }

  function zoom(factor, atX = dialog.clientWidth / 2, atY = dialog.clientHeight / 2) {
    pan(-atX, -atY);
    scale = Math.min(6, Math.max(0.1, scale * factor));
    pan(atX, atY);
  }

  function move(event) {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = { x: event.clientX, y: event.clientY };
    if (!dragged && Math.hypot(now.x - before.x, now.y - before.y) < 4) return;
    dragged = true;
    pointers.set(event.pointerId, now);
    pan((now.x - before.x) / pointers.size, (now.y - before.y) / pointers.size);
    const other = [...pointers.values()].find((point) => point !== now);
    const gap = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    if (other) zoom(gap(now) / gap(before), (now.x + other.x) / 2, (now.y + other.y) / 2);
  }

  function bringIntoView(event) {
    const box = event.target.getBoundingClientRect();
    const outside = box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
    if (outside && !pointers.size && svg.contains(event.target)) {
      pan(innerWidth / 2 - box.left - box.width / 2, innerHeight / 2 - box.top - box.height / 2);
    }
  }

  const keys = {
    "+": () => zoom(1.3), "=": () => zoom(1.3), "-": () => zoom(1 / 1.3), 0: showWhole,
    ArrowLeft: () => pan(60, 0), ArrowRight: () => pan(-60, 0), ArrowUp: () => pan(0, 60), ArrowDown: () => pan(0, -60),
  };
  const release = (event) => pointers.delete(event.pointerId);
  const dialog = element("dialog", {
    class: "im-full",
    "aria-label": svg.getAttribute("aria-label"),
    pointerdown(event) {
      dragged = false;
      if (svg.contains(event.target)) pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    },
    pointermove: move, pointerup: release, pointercancel: release, pointerleave: release,
    focusin: bringIntoView,
    dragstart: (event) => event.preventDefault(),
    wheel(event) {
      if (!svg.contains(event.target)) return;
      event.preventDefault();
      zoom(Math.exp(-event.deltaY / 400), event.clientX, event.clientY);
    },
    keydown(event) {
      dragged = false;
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.target.closest(".im-members")) return;
      event.preventDefault();
      keys[event.key]();
    },
    close() {
      removeEventListener("resize", showWhole);
      svg.setAttribute("viewBox", natural);
      figure.prepend(svg);
      figure.style.minHeight = "";
      dialog.remove();
    },
  }, element("div", { class: "im-tools" },
    button({ "aria-label": "Zoom in", click: keys["+"] }, "+"),
    button({ "aria-label": "Zoom out", click: keys["-"] }, "−"),
    button({ click: showWhole }, "Fit"),
    button({ click: () => dialog.close() }, "Close")));

  // The end of a drag is not a click on the box under it.
  dialog.addEventListener("click", (event) => dragged && event.preventDefault(), true);
  figure.style.minHeight = `${figure.offsetHeight}px`;
  dialog.append(svg);
  figure.prepend(dialog);
  dialog.showModal();
  addEventListener("resize", showWhole);
  showWhole();
}
