// A click that opens or closes something puts another control under the pointer. A double click must not press that too.
const UNCOVERS_ON_CLICK = ".includemap-graph, .answer .close, .suggestions";
let uncoveringClick;

// Not every browser counts a finger's taps.
function isSecondTap(event, first) {
  const isSoon = event.timeStamp - first.timeStamp < 400;
  const isNear = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < 20;
  return first.pointerType === "touch" && isSoon && isNear;
}

function dropStrayClick(event) {
  if (!uncoveringClick || event.target === uncoveringClick.target) return;
  const isRepeated = event.detail > 1 || isSecondTap(event, uncoveringClick);
  if (!isRepeated) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function noteClick(event) {
  // Clicks that a key or a script makes have no count.
  if (event.detail === 0) return;
  uncoveringClick = event.target.closest(UNCOVERS_ON_CLICK) ? event : undefined;
}

for (const type of ["mousedown", "mouseup", "click", "dblclick"]) addEventListener(type, dropStrayClick, true);
addEventListener("click", noteClick, true);
