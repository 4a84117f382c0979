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

function beyond(file, direction) {
  return direction === "includes" ? { count: file.below, doubt: file.belowDoubt } : { count: file.above, doubt: file.aboveDoubt };
}

// `heaviest` is the most that lies beyond any row of the column.
function walkRow(include, { direction, path, heaviest, weighed }) {
  const { list, end } = DIRECTIONS[direction];
  const file = include[end];
  const { count, doubt } = beyond(file, direction);
  const marks = [include.likely && "likely", include.clash && "name clash?", file.cycle && "cycle", path.has(file) && "on the path"].filter(Boolean);
  const weight = weighed && file.weight !== null;
  const facts = [
    include.line && `line ${include.line}`, ...marks, include.condition && `not followed: #if ${include.condition}`,
    file.external ? "external" : `${amountInWords(count, doubt, "file")} beyond it`,
    weight && `${amountInWords(file.weight, file.weightDoubt, "line")} in all`,
  ].filter(Boolean).join(", ");
  const row = button({
    class: `step${file[list].length ? " leads-on" : ""}`, tabindex: "-1", "aria-label": `${file.label}, ${facts}`,
    title: [file.path, file.brief, facts].filter(Boolean).join("\n"),
  },
  element("span", { class: "line" }, include.line > 0 && String(include.line)),
  element("span", { class: "name" }, file.label.split(/(?<=\/)/).map((part) => [part, element("wbr", {})]),
    marks.map((mark) => [" ", tag(mark, mark.replace(/\W+/g, "-"))]),
    (include.condition ?? include.under) && element("small", {}, `#if ${include.condition ?? include.under}`)),
  !file.external && [amount("beyond", count, doubt, count.toLocaleString("en")),
    weighed && (weight ? amount("weight", file.weight, file.weightDoubt, compact.format(file.weight)) : element("span", { class: "weight" }))]);
  row.style.setProperty("--share", `${(100 * count) / heaviest}%`);
  return row;
}
