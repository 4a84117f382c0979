// A row of the walk: one include, and how much lies beyond it.
const compact = new Intl.NumberFormat("en", { notation: "compact" });

// `doubt` is "", "at least" or "likely".
function amount(kind, count, doubt, digits) {
  const text = doubt && !count ? "?" : { "": digits, "at least": `≥${digits}`, likely: `${digits}?` }[doubt];
  return element("span", { class: kind }, text);
}

function amountInWords(count, doubt, noun) {
  return doubt && !count ? `no known ${noun}s` : `${doubt} ${plural(count, noun)}`.trim();
}

// What lies beyond a file, in the walk that starts at `root`. A source's own commands may take less than the joined graph.
function beyond(file, direction, root) {
  if (direction !== "includes") return { count: file.above, doubt: file.aboveDoubt };
  if (!untakenOnPage(root, direction).size) return { count: file.below, doubt: file.belowDoubt, lines: file.weight };
  root.beyond ??= new Map();
  if (!root.beyond.has(file)) {
    const reached = [...reachedFrom(file, direction, followedOnPage(root, direction)).keys()].filter((other) => !other.external);
    const lines = reached.reduce((sum, other) => sum + other.lines, file.lines);
    root.beyond.set(file, { count: reached.length, doubt: file.belowDoubt, lines });
  }
  return root.beyond.get(file);
}

// Why the walk from `root` does not follow an include; nothing if it does.
function whyNotFollowed(include, direction, root) {
  if (include.condition) return `#if ${include.condition}`;
  return untakenOnPage(root, direction).has(include) ? `not taken for ${root.label}` : undefined;
}

// `heaviest` is the most that lies beyond any row of the column.
function walkRow(include, { root, direction, path, heaviest, weighed }) {
  const { list, end } = DIRECTIONS[direction];
  const file = include[end];
  const { count, doubt, lines } = beyond(file, direction, root);
  const marks = [include.likely && "likely", include.clash && "name clash?", file.cycle && "cycle", path.has(file) && "on the path"].filter(Boolean);
  const weight = weighed && file.weight !== null;
  const untaken = whyNotFollowed(include, direction, root);
  const remark = [untaken ?? (include.under && `#if ${include.under}`), include.takers].filter(Boolean).join("; ");
  const facts = [
    include.line && `line ${include.line}`, ...marks, untaken && `not followed: ${untaken}`, include.takers,
    file.external ? "external" : `${amountInWords(count, doubt, "file")} beyond it`,
    weight && `${amountInWords(lines, file.weightDoubt, "line")} in all`,
  ].filter(Boolean).join(", ");
  const row = button({
    class: `step${file[list].length ? " leads-on" : ""}`, tabindex: "-1", "aria-label": `${file.label}, ${facts}`,
    title: [file.path, file.brief, facts].filter(Boolean).join("\n"),
  },
  element("span", { class: "line" }, include.line > 0 && String(include.line)),
  element("span", { class: "name" }, file.label.split(/(?<=\/)/).map((part) => [part, element("wbr", {})]),
    marks.map((mark) => [" ", tag(mark, mark.replace(/\W+/g, "-"))]),
    remark && element("small", {}, remark)),
  !file.external && [amount("beyond", count, doubt, count.toLocaleString("en")),
    weighed && (weight ? amount("weight", lines, file.weightDoubt, compact.format(lines)) : element("span", { class: "weight" }))]);
  row.style.setProperty("--share", `${(100 * count) / heaviest}%`);
  return row;
}
