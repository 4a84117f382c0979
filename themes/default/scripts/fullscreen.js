// The full-screen view: drag or use the arrow keys to pan; pinch, scroll or use + and - to zoom.
// It has its own entry in the history, which holds the picture's number, so Back leaves it.
function enableFullScreen(picture, number) {
  let close;
  function follow() {
    close?.();
    const wanted = history.state?.includemapFullScreen === number && picture.figure.offsetHeight > 0;
    close = wanted ? openFullScreen(picture) : undefined;
  }
  function click() {
    history.pushState({ includemapFullScreen: number }, "");
    follow();
  }
  picture.figure.prepend(button({ class: "im-expand", title: "Full screen", "aria-label": "Full screen", click }));
  addEventListener("popstate", follow);
  addEventListener("load", () => close || follow());
}

// Resolves once the browser has put the scroll position back, which it may do after the event.
function backFromFullScreen() {
  history.back();
  return new Promise((resolve) => addEventListener("popstate", () => setTimeout(resolve), { once: true }));
}

// Returns what closes it.
function openFullScreen({ figure, svg, pane, centre }) {
  const [MARGIN, TOOLS] = [12, 60];
  const natural = svg.getAttribute("viewBox");
  const { width, height } = svg.viewBox.baseVal;
  const root = centre.getBBox();
  const printing = matchMedia("print");
  const listening = new AbortController();
  const pointers = new Map();
  let x, y, scale, dragged, floor;

  function draw() {
    svg.setAttribute("viewBox", `${x} ${y} ${dialog.clientWidth / scale} ${dialog.clientHeight / scale}`);
  }

  function wholeScale() {
    return Math.min((dialog.clientWidth - 2 * MARGIN) / width, (dialog.clientHeight - TOOLS - MARGIN) / height, 1.6);
  }

  // Wastes no room on one side while the picture is cut off on the other.
  function keepInView() {
    const between = (value, one, other) => Math.max(Math.min(one, other), Math.min(value, Math.max(one, other)));
    x = between(x, -MARGIN / scale, width - (dialog.clientWidth - MARGIN) / scale);
    y = between(y, -TOOLS / scale, height - (dialog.clientHeight - MARGIN) / scale);
    draw();
  }

  // As much as shows at the scale `least` or more. Where that is not all, the picture's own file is in view.
  function show(least) {
    floor = least;
    scale = Math.max(least, wholeScale());
    const start = (size, room, middle) => (size <= room ? size / 2 : middle) - room / 2;
    x = start(width, dialog.clientWidth / scale, root.x + root.width / 2);
    y = start(height, dialog.clientHeight / scale, root.y + root.height / 2);
    keepInView();
  }

  function pan(across, down) {
    x -= across / scale;
    y -= down / scale;
    draw();
  }

  function zoom(factor, atX = dialog.clientWidth / 2, atY = dialog.clientHeight / 2) {
    pan(-atX, -atY);
    scale = Math.min(6, Math.max(Math.min(SMALLEST_SCALE, wholeScale()), scale * factor));
    pan(atX, atY);
    if (factor < 1) keepInView();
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

  function close() {
    if (listening.signal.aborted) return;
    listening.abort();
    dialog.close();
    svg.setAttribute("viewBox", natural);
    if (dialog.contains(pane)) dialog.replaceWith(pane);
    figure.style.minHeight = "";
  }

  // Closes at once, because printing does not wait for the history.
  function leave() {
    if (listening.signal.aborted) return;
    close();
    history.back();
  }

  const fit = () => show(0);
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
  addEventListener("resize", () => show(floor), { signal: listening.signal });
  addEventListener("beforeprint", leave, { signal: listening.signal });
  printing.addEventListener("change", leave, { signal: listening.signal });
  show(SMALLEST_SCALE);
  return close;
}
