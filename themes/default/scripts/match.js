// Ranks names against what was typed. Letters in order are enough; runs and word starts count for more.
function bestMatches(entries, typed, most) {
  const query = typed.toLowerCase().replace(/\s+/g, "");
  const words = typed.toLowerCase().trim();
  const found = [];
  const add = (entry, match) => match && found.push({ entry, places: match.places, score: match.score + (entry.bonus ?? 0) });
  const others = [];
  for (const entry of entries) {
    entry.lower ??= entry.label.toLowerCase();
    if (!add(entry, matchWhole(entry, query))) others.push(entry);
  }
  // Looser matches rank below all of those, and cost far more to score.
  if (found.length < most) {
    for (const entry of others) add(entry, matchLetters(entry, query) ?? matchRest(entry, words));
  }
  const dependants = (hit) => hit.entry.includedBy?.length ?? 0;
  found.sort((a, b) => b.score - a.score || a.entry.label.length - b.entry.label.length || dependants(b) - dependants(a));
  return found.slice(0, most);
}

function matchRest(entry, words) {
  entry.rest ??= `${entry.path} ${entry.brief}`.toLowerCase();
  if (entry.path.toLowerCase().endsWith(`/${words}`)) return { score: 900, places: [] };
  return words.split(/\s+/).every((word) => entry.rest.includes(word)) ? { score: -100, places: [] } : null;
}

function startsWord(label, place) {
  const pair = label.slice(place - 1, place + 1);
  return place === 0 || /^[^A-Za-z0-9]|^[^A-Z][A-Z]/.test(pair);
}

function matchWhole({ label, lower }, query) {
  const start = lower.indexOf(query);
  if (start < 0) return null;
  const endsName = !/[a-z0-9_]/.test(lower[start + query.length] ?? "");
  const begins = start === Number(label[0] === "<") ? 30 : startsWord(label, start) ? 10 : 0;
  return { score: 1000 + begins + (endsName ? 15 : 0), places: query.split("").map((_, index) => start + index) };
}

function matchLetters({ label, lower }, query) {
  let after = 0;
  if (!query.split("").every((letter) => (after = lower.indexOf(letter, after) + 1))) return null;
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
    ways = next;
  }
  return ways.reduce((best, way) => (way.score > best.score ? way : best));
}
