// The Pages menu is a <details>, which by itself closes only when its summary is chosen again.
function enableMenu(menu) {
  function closeIfOutside(event) {
    if (!menu.contains(event.target)) menu.open = false;
  }

  function closeOnEscape(event) {
    if (event.key !== "Escape" || !menu.open) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  }

  document.addEventListener("pointerdown", closeIfOutside);
  document.addEventListener("focusin", closeIfOutside);
  document.addEventListener("keydown", closeOnEscape);
}

document.querySelectorAll(".bar .menu").forEach(enableMenu);
