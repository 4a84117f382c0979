// Ranks names against what was typed. Letters in order are enough; runs and word starts count for more.
function bestMatches(entries, typed, most) {
  const query = typed.toLowerCase().replace(/\s+/g, "");
  const found = [];
  for (const entry of entries) {
    entry.lower ??= entry.label.toLowerCase();
    entry.rest ??= `${entry.path} ${entry.brief}`.toLowerCase();
    const match = matchName(entry.label, entry.lower, query) ?? matchRest(entry, typed.toLowerCase().trim());
    if (match) found.push({ entry, places: match.places, score: match.score + (entry.bonus ?? 0) });
  }
  const dependants = (hit) => hit.entry.includedBy?.length ?? 0;
  found.sort((a, b) => b.score - a.score || a.entry.label.length - b.entry.label.length || dependants(b) - dependants(a));
  return found.slice(0, most);
}

function matchRest(entry, words) {
  if (entry.path.toLowerCase().endsWith(`/${words}`)) return { score: 900, places: [] };
  return words.split(/\s+/).every((word) => entry.rest.includes(word)) ? { score: -100, places: [] } : null;
}

function startsWord(label, place) {
  const pair = label.slice(place - 1, place + 1);
  return place === 0 || /^[^A-Za-z0-9]|^[^A-Z][A-Z]/.test(pair);
}

function matchName(label, lower, query) {
  const whole = lower.indexOf(query);
  if (whole >= 0) {
    const endsName = !/[a-z0-9_]/.test(lower[whole + query.length] ?? "");
    const score = 1000 + (whole === Number(label[0] === "<") ? 30 : startsWord(label, whole) ? 10 : 0) + (endsName ? 15 : 0);
    return { score, places: Array.from(query, (_, index) => whole + index) };
  }
  // For each place of the latest letter, the best way to have got there.
  let ways = [{ score: 0, places: [] }];
  for (const letter of query.split("")) {
    const next = [];
    for (let place = lower.indexOf(letter); place >= 0; place = lower.indexOf(letter, place + 1)) {
      let best = null;
      let bestScore = -Infinity;
      for (const way of ways) {
        const last = way.places.at(-1) ?? -1;
        const score = way.score + (last === place - 1 ? 6 : -2);
        if (last < place && score > bestScore) [best, bestScore] = [way, score];
      }
      if (best) next.push({ score: bestScore + (startsWord(label, place) ? 5 : 0), places: [...best.places, place] });
    }
    if (!next.length) return null;
    ways = next;
  }
  return ways.reduce((best, way) => (way.score > best.score ? way : best));
}
