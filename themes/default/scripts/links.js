// Links to files and to lines of their source, and the way back from a link to its file.
function fileLink(file) {
  const href = fromRoot(inDoxygenPage && file.doxygen ? file.doxygen : file.page);
  return element("a", { href, title: file.brief || null }, file.label);
}

function fileOfLink(graph, link) {
  graph.byAddress ??= new Map(graph.files.flatMap((file) => [file.doxygen, file.page].filter(Boolean).map((path) => [fromRoot(path), file])));
  return graph.byAddress.get(new URL(link.getAttribute("href"), location).href);
}

// `text` leads to the include's line, where the source is published.
function sourceLink({ from, line }, text, attributes = {}) {
  if (!from.source) return element("span", attributes, text);
  const url = from.source + from.lineAnchor.replaceAll("{line}", line || 1).replaceAll("{00line}", String(line || 1).padStart(5, "0"));
  return element("a", { ...attributes, href: fromRoot(line ? url : url.split("#")[0]) }, text);
}

function tag(text, kind = text) {
  return element("i", { class: `tag ${kind}` }, text);
}

function includeTags({ likely, clash, condition, under, takers }) {
  const tags = [likely && tag("likely"), clash && tag("probably a name clash", "clash"), condition && tag(`not followed: #if ${condition}`, "conditional"),
    under && tag(`#if ${under}`, "conditional"), takers && tag(takers, "conditional")];
  return tags.filter(Boolean).map((made) => [" ", made]);
}

// As a compiler would cite it.
function citation(include) {
  const { from, to, line, spelling } = include;
  const what = fileLink(to);
  if (spelling) what.textContent = spelling;
  return [sourceLink(include, line ? `${from.path}:${line}` : from.path), " ",
    spelling ? element("code", {}, "#include ", what) : ["includes ", what], includeTags(include)];
}

// The step between two files of a chain.
function hop(include, arrow = "→") {
  return [" ", include.line ? sourceLink(include, `${arrow} line ${include.line} ${arrow}`, { class: "hop" }) : element("span", { class: "hop" }, arrow),
    includeTags(include), " "];
}
