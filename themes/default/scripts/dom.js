// Builds elements. Names always go in as text, never as markup.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== null && value !== undefined) made.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

function button(attributes, ...children) {
  return element("button", { type: "button", ...attributes }, ...children);
}

function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function hasModifier(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}

// SVG elements have no click().
function activate(target) {
  target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
}

// For a group that Tab enters at one member only.
function moveTabStop(from, to) {
  from.setAttribute("tabindex", -1);
  to.setAttribute("tabindex", 0);
  to.focus();
}

// Puts a fixed-position panel below a rectangle, or above it, within the window.
function placeBeside(panel, rectangle) {
  const { offsetWidth: width, offsetHeight: height } = panel;
  const fitsBelow = rectangle.bottom + height + 16 < innerHeight;
  const left = Math.min(rectangle.left, document.documentElement.clientWidth - width - 8);
  panel.style.left = `${Math.max(8, left)}px`;
  panel.style.top = `${Math.max(8, fitsBelow ? rectangle.bottom + 8 : rectangle.top - height - 8)}px`;
}
