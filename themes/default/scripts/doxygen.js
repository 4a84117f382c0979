// For pictures inside Doxygen's own pages.

// Doxygen has CSS variables only where the reader can switch colours. Elsewhere they are read from the page.
function borrowColours(figure) {
  if (getComputedStyle(figure).getPropertyValue("--page-background-color")) return;
  let behind = figure;
  while (behind && getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
  if (behind) figure.style.setProperty("--im-surface", getComputedStyle(behind).backgroundColor);
  const link = figure.querySelector("figcaption a");
  if (link) figure.style.setProperty("--im-accent", getComputedStyle(link).color);
}

// A member's documentation is a table as wide as its signature, so its pictures are told how wide the pane is.
function followPaneWidth() {
  const contents = document.querySelector("div.contents:has(.memdoc .includemap-block)");
  if (!contents) return;
  const setWidth = (width) => contents.style.setProperty("--im-pane-width", `${width}px`);
  // The new width changes the height of what is observed, which an observer may not do.
  new ResizeObserver(([entry]) => requestAnimationFrame(() => setWidth(entry.contentRect.width))).observe(contents);
  setWidth(contents.clientWidth);
}

// A site that is always dark, or always light, has made the choice for its readers. scheme.js follows it.
function noteFixedScheme() {
  const [red, green, blue] = getComputedStyle(document.body).color.match(/[\d.]+/g).map(Number);
  const dark = red + green + blue > 384;
  const fixed = dark !== matchMedia("(prefers-color-scheme: dark)").matches && !["dark-mode-toggle", "doxygen-awesome-dark-mode-toggle"].some((name) => customElements.get(name));
  try {
    localStorage["includemap-scheme-fixed"] = fixed ? (dark ? "dark" : "light") : "";
  } catch {
    // Without storage our pages follow the system.
  }
}
