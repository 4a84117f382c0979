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

// A copy, because the caption keeps the page behind at its height.
function keyOf(figure) {
  const legend = figure.querySelector("figcaption .im-legend");
  if (!legend) return null;
  // In a low window it scrolls, so the keyboard has to reach it.
  return element("div", { class: "im-full-key", role: "group", "aria-label": "Key", lang: "en", tabindex: "0" }, legend.cloneNode(true));
}

// Returns what closes it.
function openFullScreen(picture) {
  const { figure, svg, pane } = picture;
  const natural = svg.getAttribute("viewBox");
  const camera = cameraFor(picture);
  const { pan, zoom } = camera;
  const printing = matchMedia("print");
  const listening = new AbortController();
  const pointers = new Map();
  let dragged;
  let leastScale = SMALLEST_SCALE;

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
    if (!pointers.size && svg.contains(event.target)) camera.reveal(event.target);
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

  function fit() {
    leastScale = 0;
    camera.show(leastScale);
  }

  const keys = {
    "+": () => zoom(1.3), "=": () => zoom(1.3), "-": () => zoom(1 / 1.3), 0: fit,
    ArrowLeft: () => pan(60, 0), ArrowRight: () => pan(-60, 0), ArrowUp: () => pan(0, 60), ArrowDown: () => pan(0, -60),
  };
  const key = keyOf(figure);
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
      if (!keys[event.key] || hasModifier(event) || event.defaultPrevented || event.target.closest(".im-note, .im-full-key")) return;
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
  dialog.append(element("div", { class: "im-stage" }, pane));
  if (key) dialog.append(key);
  dialog.showModal();
  addEventListener("resize", () => camera.show(leastScale), { signal: listening.signal });
  addEventListener("beforeprint", leave, { signal: listening.signal });
  printing.addEventListener("change", leave, { signal: listening.signal });
  camera.show(leastScale);
  return close;
}
