// Which part of a picture the full-screen view shows, and how large. Lengths are in the screen's pixels.
function cameraFor({ svg, pane, centre }) {
  const MARGIN = 12;
  const BELOW_TOOLS = 60;
  // How far panning may bring the edge of a large picture into the view: in pixels, and as a share of a small view.
  const MOST_SLACK = 120;
  const SLACK_SHARE = 1 / 4;
  const LARGEST_FIT = 1.6;
  const LARGEST_SCALE = 6;
  const { width, height } = svg.viewBox.baseVal;
  const subject = centre.getBBox();
  // Where the picture's top left corner is in the pane.
  let left, top;
  let scale;

  function between(value, one, other) {
    const least = Math.min(one, other);
    const most = Math.max(one, other);
    return Math.max(least, Math.min(value, most));
  }

  function draw() {
    const view = [-left, -top, pane.clientWidth, pane.clientHeight];
    svg.setAttribute("viewBox", view.map((length) => length / scale).join(" "));
  }

  function wholeScale() {
    const across = (pane.clientWidth - 2 * MARGIN) / width;
    const down = (pane.clientHeight - BELOW_TOOLS - MARGIN) / height;
    return Math.min(across, down, LARGEST_FIT);
  }

  // Wastes no room on one side while the picture is cut off on the other.
  function fillView() {
    left = between(left, MARGIN, pane.clientWidth - MARGIN - width * scale);
    top = between(top, BELOW_TOOLS, pane.clientHeight - MARGIN - height * scale);
  }

  // A small picture stays whole in the view, and a large one covers all of it but the slack.
  function keptInView(start, size, room) {
    const spare = room - size;
    const slack = Math.min(MOST_SLACK, room * SLACK_SHARE);
    return between(start, Math.min(0, spare - slack), Math.max(slack, spare));
  }

  function centred(size, middleOfSubject, room) {
    const middle = size * scale <= room ? size / 2 : middleOfSubject;
    return room / 2 - middle * scale;
  }

  // As much as shows at the scale `least` or more. Where that is not all, the subject is in view.
  function show(least) {
    scale = Math.max(least, wholeScale());
    left = centred(width, subject.x + subject.width / 2, pane.clientWidth);
    top = centred(height, subject.y + subject.height / 2, pane.clientHeight);
    fillView();
    draw();
  }

  function pan(across, down) {
    left = keptInView(left + across, width * scale, pane.clientWidth);
    top = keptInView(top + down, height * scale, pane.clientHeight);
    draw();
  }

  // What is at the given point stays there.
  function zoom(factor, atX = pane.clientWidth / 2, atY = pane.clientHeight / 2) {
    const before = scale;
    const smallest = Math.min(SMALLEST_SCALE, wholeScale());
    scale = between(scale * factor, smallest, LARGEST_SCALE);
    const growth = scale / before - 1;
    pan((left - atX) * growth, (top - atY) * growth);
    if (factor >= 1) return;
    fillView();
    draw();
  }

  function reveal(part) {
    const box = part.getBoundingClientRect();
    const isInView = box.left >= 0 && box.top >= 0 && box.right <= pane.clientWidth && box.bottom <= pane.clientHeight;
    if (isInView) return;
    pan((pane.clientWidth - box.left - box.right) / 2, (pane.clientHeight - box.top - box.bottom) / 2);
  }

  return { show, pan, zoom, reveal };
}
