// Finds files from what people type or paste, by the rules of generator/graph/lookup.py.
const lastPart = (path) => path.slice(path.lastIndexOf("/") + 1);
const endsWith = (path, end) => path === end || path.endsWith(`/${end}`);
const ownPath = (file) => (file.ownPath ??= (file.external ? file.path.slice(1, -1) : file.path).normalize());

function pastedPath(typed) {
  const text = typed.normalize().trim().replace(/^([+\d\s|-]*#\s*(include_next|include|import)|(In file included )?from(?= )|file:\/\/)\s*/, "");
  const path = (text.match(/^[<"'`]([^>"'`]+)/)?.[1] ?? text).replace(/(:\d+|\(\d+(,\d+)?\))([:,].*)?$|#L\d+$|:( .*)?$/, "");
  const parts = [];
  for (const part of path.split(/[\\/]+/)) {
    if (part === "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

// Higher is better, and 0 is no fit.
function pathFit(file, path) {
  const own = ownPath(file);
  if (endsWith(own, path)) return file.external ? (own === path ? 1000 : 0.5) : own === path && file.wholePath ? 3000 : 2000;
  const shared = own.split("/").filter((_, start, parts) => endsWith(path, parts.slice(start).join("/"))).length;
  const [whole, absolute] = [endsWith(path, own), /^(\/|~\/|[A-Za-z]:\/)/.test(path)];
  const foldersUnknown = !file.wholePath && !file.external;
  return (whole && (absolute || foldersUnknown)) || (shared > 1 && (whole || absolute)) ? 4 * shared + 2 * whole + !file.external : 0;
}

// The files that fit equally well and best.
function filesCalled(files, typed) {
  const path = pastedPath(typed);
  const external = typed.includes(`<${path}>`) && files.find((file) => file.external && ownPath(file) === path);
  if (external) return [external];
  for (const text of [typed.normalize(), path]) {
    const name = lastPart(text);
    const namesakes = files.filter((file) => endsWith(ownPath(file), name));
    const best = Math.max(...namesakes.map((file) => pathFit(file, text)));
    if (best > 0) return namesakes.filter((file) => pathFit(file, text) === best);
  }
  return [];
}

// Tells whether a file should stay in a filtered list: it is the one named, or its path has every word.
function pathFilter(files, typed) {
  const named = new Set(filesCalled(files, typed));
  const words = pastedPath(typed).toLowerCase().split(/\s+/);
  return (file) => named.has(file) || words.every((word) => ownPath(file).toLowerCase().includes(word));
}
