// Not every browser opens the <details> around the target of a link.
function revealTarget() {
  const target = document.querySelector(":target");
  // An arrow whose includes are on a further page leads to its cell, which knows the page.
  if (target?.matches(".matrix a")) location.replace(target.href);
  const around = target?.closest("details");
  if (!around) return;
  around.open = true;
  target.scrollIntoView();
}
addEventListener("hashchange", revealTarget);
addEventListener("load", revealTarget);
