// A picture that is larger than its place pans, so that its text stays readable. It opens on its subject.
const SMALLEST_SCALE = 11.05 / 12;

function scrollToSubject({ pane, centre }) {
  const subject = centre.getBoundingClientRect();
  const frame = pane.getBoundingClientRect();
  // A name that is wider than the frame shows its start.
  const roomBeside = Math.max(0, pane.clientWidth - subject.width);
  const roomAround = Math.max(0, pane.clientHeight - subject.height);
  pane.scrollLeft += subject.left - frame.left - roomBeside / 2;
  pane.scrollTop += subject.top - frame.top - roomAround / 2;
}

// A frame that scrolls up and down gets in the way of scrolling the page, so it is only for a subject far from the top.
function needsTallFrame({ svg, pane, centre }) {
  // A picture that was laid out to fit is meant to be seen whole, and the hierarchy is about all of its classes.
  const isAboutSubject = svg.dataset.diagram && svg.dataset.diagram !== "hierarchy";
  if (!isAboutSubject && !pane.matches(".im-wide")) return false;
  const whole = svg.getBoundingClientRect();
  const depthOfSubject = centre.getBoundingClientRect().bottom - whole.top;
  return whole.height > 0.75 * innerHeight && depthOfSubject > 0.45 * innerHeight;
}

function enableDragging({ svg, pane }) {
  let travelled = 0;
  pane.addEventListener("pointerdown", () => (travelled = 0));
  pane.addEventListener("dragstart", (event) => event.preventDefault());
  pane.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1 || !svg.contains(event.target)) return;
    travelled += Math.hypot(event.movementX, event.movementY);
    pane.scrollBy(-event.movementX, -event.movementY);
  });
  // The end of a drag is not a click on the box under it.
  pane.addEventListener("click", (event) => event.detail && travelled > 4 && event.preventDefault(), true);
}

function enablePanning(picture) {
  const { svg, pane } = picture;
  svg.style.minWidth = `${Math.ceil(svg.viewBox.baseVal.width * SMALLEST_SCALE)}px`;
  svg.style.maxWidth = "100%";

  function isInPage() {
    return pane.clientWidth > 0 && !pane.closest("dialog");
  }

  function chooseHeight() {
    if (isInPage()) pane.classList.toggle("im-tall", needsTallFrame(picture));
  }

  new ResizeObserver(() => {
    if (!isInPage()) return;
    pane.classList.toggle("im-wide", pane.scrollWidth > pane.clientWidth);
    scrollToSubject(picture);
    // An observer may not resize what it observes.
    requestAnimationFrame(chooseHeight);
  }).observe(pane);
  enableDragging(picture);
}
