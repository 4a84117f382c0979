// Not every browser opens the <details> around the target of a link.
function revealTarget() {
  const target = address.at ? document.getElementById(address.at) : document.querySelector(":target");
  // What lies on a further page leaves a link under its anchor.
  if (target?.matches("a[href]")) location.replace(target.href);
  const around = target?.closest("details");
  if (around) around.open = true;
  if (around || address.at) target?.scrollIntoView();
}
addEventListener("hashchange", revealTarget);
// The walk and an answer move what is below them, so they come first.
addEventListener("load", async () => {
  if (address.at) await settled;
  revealTarget();
});

// Skipping leaves the address alone, because its target may say what is shown, as on the Architecture page.
document.querySelector(".skip")?.addEventListener("click", (event) => {
  const main = document.querySelector("main");
  event.preventDefault();
  main.tabIndex = -1;
  main.addEventListener("blur", () => main.removeAttribute("tabindex"), { once: true });
  main.focus({ preventScroll: true });
  main.scrollIntoView();
});
