// Runs before the page is painted, so that a chosen colour scheme never flashes.
const page = document.documentElement;
const STORED = "includemap-scheme";
page.classList.add("js");

// Doxygen's own toggle keeps a reader's choice in storage or in a cookie; doxygen-awesome-css has other names for it.
function chosenInDoxygen() {
  const [scheme, system] = matchMedia("(prefers-color-scheme: dark)").matches ? ["light", "dark"] : ["dark", "light"];
  const stock = `doxygen_prefers-${scheme}`;
  const toggled = localStorage[stock] || localStorage[`prefers-${scheme}-mode-in-${system}-mode`] || document.cookie.includes(`${stock}=1`);
  return toggled ? scheme : localStorage[`${STORED}-fixed`] ?? "";
}

try {
  // The later choice wins, there or here.
  const theirs = chosenInDoxygen();
  if (theirs !== (localStorage[`${STORED}-doxygen`] ?? "")) localStorage[STORED] = localStorage[`${STORED}-doxygen`] = theirs;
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
