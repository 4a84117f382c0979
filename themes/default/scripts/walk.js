// The walk: a column for each file on a path, as in a file manager. The address holds the path, as #walk=a.h,b.h.
const walkChain = element("nav", { class: "walk-chain", "aria-label": "The path so far" });
const walkColumns = element("div", { class: "walk-columns", keydown: walkKeys });
const walkFoot = element("p", { class: "walk-foot", role: "status" });
const walk = element("section", { class: "includemap-walk", "aria-label": "Walk" }, walkChain, walkColumns, walkFoot);
let columns = [];
let walked = { direction: undefined, steps: [] };
let walking;

// The includes that the address names, as far as the graph still has them.
function stepsOf(own, direction) {
  const { list, end } = DIRECTIONS[direction];
  const steps = [];
  for (const key of address.walk ? address.walk.split(",") : []) {
    const includes = (steps.at(-1)?.[end] ?? own)[list];
    const files = includes.map((include) => include[end]);
    const file = files.find((other) => other.key === key) ?? filesCalled(files, key)[0];
    const step = includes[files.indexOf(file)];
    if (!step) return { steps, lost: key };
    steps.push(step);
  }
  return { steps };
}

function walkTo(steps) {
  const keys = steps.map((step) => step[DIRECTIONS[walked.direction].end].key);
  return changeAddress({ ...WALK_AT_START, anchor: walked.direction, walk: keys.join() }, "pushState").then(() => {
    // On a phone the new column replaces the old, and its start may be above the screen.
    if (walkChain.getBoundingClientRect().top < 0) walk.scrollIntoView();
  });
}

async function showWalk(direction) {
  const graph = await loadGraph();
  const own = ownFile(graph);
  if (!own) return walkFoot.replaceChildren("The site has changed, and no longer has this file.");
  const { steps, lost } = stepsOf(own, direction);
  const files = [own, ...steps.map((step) => step[DIRECTIONS[direction].end])];
  // Columns that stay keep their filter, their scroll position and the focus.
  const kept = direction === walked.direction ? columns.findIndex((column, depth) => column.file !== files[depth]) : 0;
  const moved = kept >= 0 || columns.length < files.length;
  const hadFocus = walkColumns.contains(document.activeElement);
  for (const column of columns.splice(kept < 0 ? columns.length : kept)) column.view.remove();
  walked = { direction, steps };
  for (let depth = columns.length; depth < files.length; depth++) {
    const before = steps.slice(0, depth);
    const narrowed = (changes) => depth === columns.length - 1 && changeAddress({ anchor: direction, walk: address.walk ?? "", ...changes });
    columns.push(walkColumn(graph, files[depth], direction, new Set(files.slice(0, depth + 1)), (step) => walkTo([...before, step]), narrowed));
    walkColumns.append(columns[depth].view);
  }
  columns.at(-1).narrow(address.only, address.filter ?? "");
  columns.forEach((column, depth) => column.choose(steps[depth]));
  if (hadFocus && document.activeElement === document.body) columns.at(-1).focus();
  const crumb = (file, depth) => button({ "aria-current": depth === steps.length, click: () => walkTo(steps.slice(0, depth)).then(() => columns.at(-1).focus()) }, file.label);
  const arrow = direction === "includes" ? "→" : "←";
  walkChain.replaceChildren(...files.map((file, depth) => element("span", {}, depth > 0 && hop(steps[depth - 1], arrow), crumb(file, depth))));
  walkFoot.replaceChildren(element("span", {}, lost ? `The link went on to ${lost}, but no such include is known here.`
    : steps.length ? citation(steps.at(-1)) : `Choose a row to see what ${direction === "includes" ? "it includes" : "includes it"}, to any depth.`));
  if (!moved) return;
  for (const column of columns) column.revealChosen();
  walkColumns.scrollLeft = walkColumns.scrollWidth;
}

// For a reader who comes from a picture.
function enterWalk() {
  columns.at(-1).focus();
  walk.scrollIntoView({ block: "nearest" });
}

async function walkKeys(event) {
  const depth = columns.findIndex((column) => column.view.contains(event.target));
  if (depth < 0 || hasModifier(event)) return;
  const rows = [...columns[depth].view.querySelectorAll(".step")];
  const at = rows.indexOf(event.target);
  const typing = event.target.matches("input");
  const row = typing ? { ArrowDown: rows[0], Enter: rows[0] }[event.key]
    : { ArrowDown: rows[at + 1], ArrowUp: rows[at - 1], Home: rows[0], End: rows.at(-1) }[event.key];
  if (row) {
    event.preventDefault();
    moveTabStop(rows.find((other) => other.tabIndex === 0), row);
  } else if (event.key === "ArrowUp" && at === 0) {
    event.preventDefault();
    columns[depth].view.querySelector("input")?.focus();
  } else if (event.key === "ArrowLeft" && !typing && depth) {
    event.preventDefault();
    columns[depth - 1].focus();
    document.activeElement.scrollIntoView({ block: "nearest", inline: "nearest" });
  } else if (event.key === "ArrowRight" && at >= 0) {
    event.preventDefault();
    if (event.target.getAttribute("aria-current") !== "true") event.target.click();
    await walking;
    columns[depth + 1].focus();
    document.activeElement.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
