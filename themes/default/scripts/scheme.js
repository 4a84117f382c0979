// Runs before the page is painted, so that a chosen colour scheme never flashes.
const page = document.documentElement;
const STORED = "includemap-scheme";
page.classList.add("js");
try {
  if (localStorage[STORED]) page.dataset.scheme = localStorage[STORED];
} catch {
  // Without storage the choice lasts for one page.
}

document.addEventListener("click", (event) => {
  if (!event.target.closest("button.scheme")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (page.dataset.scheme || system) === "dark" ? "light" : "dark";
  // Switching back to the system's scheme means following the system again.
  if (chosen === system) delete page.dataset.scheme;
  else page.dataset.scheme = chosen;
  try {
    localStorage[STORED] = page.dataset.scheme || "";
  } catch {
    // As above.
  }
});
