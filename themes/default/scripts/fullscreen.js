// The full-screen view: drag or use the arrow keys to pan; pinch, scroll or use + and - to zoom.
function openFullScreen({ figure, svg, pane, centre }) {
  const natural = svg.getAttribute("viewBox");
  const { width, height } = svg.viewBox.baseVal;
  const root = centre.getBBox();
  const printing = matchMedia("print");
  const listening = new AbortController();
  const pointers = new Map();
  let x, y, scale, dragged;

  function draw() {
    svg.setAttribute("viewBox", `${x} ${y} ${dialog.clientWidth / scale} ${dialog.clientHeight / scale}`);
  }

  // As much as can be read. Where that is not all, the picture's own file is in view.
  function fit() {
    scale = Math.max(SMALLEST_SCALE, Math.min(dialog.clientWidth / (width + 24), dialog.clientHeight / (height + 24), 1.6));
    const start = (size, room, middle) => (size <= room ? (size - room) / 2 : Math.max(-12, Math.min(middle - room / 2, size - room + 12)));
    x = start(width, dialog.clientWidth / scale, root.x + root.width / 2);
    y = start(height, dialog.clientHeight / scale, root.y + root.height / 2);
    draw();
  }

  function pan(across, down) {
    x -= across / scale;
    y -= down / scale;
    draw();
  }

  function zoom(factor, atX = dialog.clientWidth / 2, atY = dialog.clientHeight / 2) {
    pan(-atX, -atY);
    scale = Math.min(6, Math.max(SMALLEST_SCALE, scale * factor));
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

  function leave() {
    listening.abort();
    dialog.close();
    svg.setAttribute("viewBox", natural);
    if (dialog.contains(pane)) dialog.replaceWith(pane);
    figure.style.minHeight = "";
  }

  const keys = {
    "+": () => zoom(1.3), "=": () => zoom(1.3), "-": () => zoom(1 / 1.3), 0: fit,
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
      if (!keys[event.key] || hasModifier(event) || event.defaultPrevented || event.target.closest(".im-note")) return;
      event.preventDefault();
      keys[event.key]();
    },
    close: leave,
  }, element("div", { class: "im-tools" },
    button({ "aria-label": "Zoom in", click: keys["+"] }, "+"),
    button({ "aria-label": "Zoom out", click: keys["-"] }, "−"),
    button({ click: fit }, "Fit"),
    button({ click: leave }, "Close")));

  // The end of a drag is not a click on the box under it.
  dialog.addEventListener("click", (event) => dragged && event.preventDefault(), true);
  figure.style.minHeight = `${figure.offsetHeight}px`;
  pane.replaceWith(dialog);
  dialog.append(pane);
  dialog.showModal();
  addEventListener("resize", fit, { signal: listening.signal });
  addEventListener("beforeprint", leave, { signal: listening.signal });
  printing.addEventListener("change", leave, { signal: listening.signal });
  fit();
}
