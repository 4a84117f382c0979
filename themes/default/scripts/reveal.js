// Not every browser opens the <details> around the target of a link.
function revealTarget() {
  const target = document.querySelector(":target");
  const around = target?.closest("details");
  if (!around) return;
  around.open = true;
  target.scrollIntoView();
}
addEventListener("hashchange", revealTarget);
addEventListener("load", revealTarget);
