// A +N mark or a folded box opens the walk at that place, on the page of the picture's own file.
const OPENS_WALK = "[data-direction] :is(.im-box tspan, .im-fold)";
const WALK_AT_START = { walk: "", only: undefined, filter: undefined };

// A box of the architecture is a directory, a component, what a directory holds of a component, or a group of our own.
const IS_PART = "[data-directory], [data-component], .im-grouped";

function isInPart(file, { directory, shallow, component }) {
  if (component !== undefined && file.component !== component) return false;
  if (directory === undefined) return true;
  if (file.external || !file.wholePath) return false;
  const folder = file.umbrellaOf ? `${file.umbrellaOf}/` : file.path.slice(0, file.path.lastIndexOf("/") + 1);
  return shallow === undefined ? folder.startsWith(directory) : folder === directory;
}

function filesIn(graph, box) {
  if (box.dataset.members) return filesWithKeys(graph, box.dataset.members.split(" "));
  if (box.matches(IS_PART)) return graph.files.filter((file) => isInPart(file, box.dataset));
  const links = box.matches("a") ? [box] : [...box.querySelectorAll("a")];
  return links.map((link) => fileOfLink(graph, link)).filter(Boolean);
}

// A shortest way from `start` to each file, by includes that the page of `root` follows wherever there are such.
function waysFrom(start, direction, root) {
  const byFollowed = reachedFrom(start, direction, followedOnPage(root, direction));
  const byAny = reachedFrom(start, direction, () => true);
  return (file) => wayTo(file, byFollowed.has(file) ? byFollowed : byAny);
}

// The nearest file whose column has all these files.
function fileWithAll(files, root, direction) {
  const { list, end } = DIRECTIONS[direction];
  for (const follows of [followedOnPage(root, direction), () => true]) {
    for (const candidate of [root, ...reachedFrom(root, direction, follows).keys()]) {
      const neighbours = new Set(candidate[list].filter(follows).map((include) => include[end]));
      if (files.every((file) => neighbours.has(file))) return candidate;
    }
  }
}

// A mark opens its file's column. A fold opens a column that shows only the fold's files.
function walkPlace(graph, root, direction, link) {
  const { list, end } = DIRECTIONS[direction];
  const wayFromRoot = waysFrom(root, direction, root);
  const walkTo = (file) => wayFromRoot(file).map((include) => include[end].key).join();
  if (!link.matches(".im-fold")) return { walk: walkTo(fileOfLink(graph, link)) };
  const members = filesIn(graph, link);
  const parent = fileWithAll(members, root, direction);
  if (parent?.[list].length === members.length) return { walk: walkTo(parent) };
  return { walk: walkTo(parent ?? root), only: members.map((file) => file.key).join() };
}

// The pads of a list's rows overlap.
function nearestMark(box, { clientX, clientY }) {
  const distance = (mark) => {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    return Math.hypot(Math.max(left - clientX, clientX - right, 0), Math.max(top - clientY, clientY - bottom, 0));
  };
  return [...box.querySelectorAll("tspan")].reduce((best, mark) => (distance(mark) < distance(best) ? mark : best));
}

// A mark is too small for a finger, so an unseen pad lies around it. That is below all text, and so takes no name's clicks.
function padMark(mark, pane) {
  const pad = document.createElementNS(mark.namespaceURI, "path");
  pad.setAttribute("class", "im-pad");
  pad.addEventListener("click", (event) => {
    if (event.defaultPrevented || hasModifier(event)) return;
    event.preventDefault();
    activate(nearestMark(pad.parentNode, event));
  });
  mark.closest(".im-box").querySelector("rect").after(pad);
  // A hidden picture cannot be measured.
  new ResizeObserver(() => {
    if (!pane.clientWidth) return;
    const [text, length] = [mark.parentNode.getBBox(), mark.getComputedTextLength()];
    const [least, height] = (matchMedia("(pointer: coarse)").matches ? [32, 40] : [24, 24]).map((size) => size / SMALLEST_SCALE);
    const width = Math.max(least, length);
    pad.setAttribute("d", `M${text.x + text.width - length} ${text.y + (text.height - height) / 2}h${width}v${height}h${-width}z`);
  }).observe(pane);
}

function enableWalkLinks({ svg, pane }) {
  // Only a file's picture has a walk. In any other, a mark is just a part of its box.
  if (!svg.dataset.direction) return;
  for (const mark of svg.querySelectorAll(".im-box:not(.im-fold) tspan")) {
    mark.setAttribute("role", "button");
    mark.setAttribute("aria-label", `${mark.textContent.trim()}: walk on from ${mark.previousSibling.textContent}`);
    padMark(mark, pane);
  }
  svg.addEventListener("click", async (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || !event.target.closest(OPENS_WALK)) return;
    event.preventDefault();
    const graph = await loadGraph();
    const [root] = filesIn(graph, svg.querySelector(".im-root"));
    const anchor = svg.dataset.direction;
    const place = { ...WALK_AT_START, anchor, ...walkPlace(graph, root, anchor, event.target.closest("a")) };
    if (svg.closest("dialog")) await backFromFullScreen();
    if (!svg.closest(".pictures")) return location.assign(fromRoot(root.page + hashOf(place)));
    await changeAddress(place, "pushState");
    enterWalk();
  });
}
