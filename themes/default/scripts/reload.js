// Added by `includemap serve` only: reloads the page after a rebuild, or a failed one.
{
  const built = document.currentScript.dataset.build;
  const look = async () => {
    const latest = await fetch("/includemap-build").then((answer) => answer.text()).catch(() => built);
    if (latest === built) setTimeout(look, 150);
    else location.reload();
  };
  look();
}
