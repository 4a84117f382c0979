// Not every browser opens the <details> around the target of a link.
function revealTarget() {
  const target = document.querySelector(":target");
  // What lies on a further page leaves a link under its anchor.
  if (target?.matches("a[href]")) location.replace(target.href);
  const around = target?.closest("details");
  if (!around) return;
  around.open = true;
  target.scrollIntoView();
}
addEventListener("hashchange", revealTarget);
addEventListener("load", revealTarget);
