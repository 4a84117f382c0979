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
