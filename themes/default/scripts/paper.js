// Marks a picture that prints much larger if it is turned on the sheet. paper.css turns it.
function prepareForPaper(figure) {
  // The room for a picture in px, on A4 or Letter, without its heading and caption.
  const UPRIGHT = { width: 700, height: 820 };
  const TURNED = { width: 930, height: 630 };
  const SCALE_OF_7_PT = 7 / 9;
  const { width, height } = figure.querySelector(".im-svg").viewBox.baseVal;
  const scaleIn = (room) => Math.min(room.width / width, room.height / height);
  const isTooSmall = scaleIn(UPRIGHT) < SCALE_OF_7_PT;
  const gainsByTurning = scaleIn(TURNED) > 1.1 * scaleIn(UPRIGHT);
  figure.classList.toggle("im-turned", isTooSmall && gainsByTurning);
  figure.style.setProperty("--im-aspect", width / height);
}
