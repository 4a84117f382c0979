// Added by `includemap serve` only: reloads the page after a rebuild.
{
  const built = document.currentScript.dataset.build;
  setInterval(async () => {
    const latest = await fetch("/includemap-build").then((answer) => answer.text(), () => built);
    if (latest !== built) location.reload();
  }, 500);
}
