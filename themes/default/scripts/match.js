// Ranks names against what was typed. Letters in order are enough; runs and word starts count for more.
function bestMatches(entries, typed, most) {
  const query = typed.toLowerCase().replace(/\s+/g, "");
  const best = [];
  const others = [];

  // Among equals the shorter name wins, then the file with more dependants.
  function offer(entry, score, places) {
    const rank = score + (entry.bonus ?? 0) - entry.label.length / 1e3 + (entry.includedBy?.length ?? 0) / 1e9;
    if (best.length === most && rank <= best.at(-1).rank) return;
    best.splice(best.findLastIndex((hit) => hit.rank >= rank) + 1, 0, { entry, rank, places: places() });
    best.length = Math.min(best.length, most);
  }

  for (const entry of entries) {
    entry.lower ??= entry.label.toLowerCase();
    const start = entry.lower.indexOf(query);
    if (start < 0) others.push(entry);
    else offer(entry, wholeScore(entry, start, query.length), () => query.split("").map((_, index) => start + index));
  }
  // Looser matches rank below all of those, and cost far more to score.
  if (best.length < most) {
    const words = typed.toLowerCase().trim().split(/\s+/);
    for (const entry of others) {
      const match = matchLetters(entry, query) ?? matchRest(entry, words);
      if (match) offer(entry, match.score, () => match.places);
    }
  }
  return best;
}

function startsWord(label, place) {
  return place === 0 || /^[^A-Za-z0-9]|^[^A-Z][A-Z]/.test(label.slice(place - 1, place + 1));
}

function wholeScore({ label, lower }, start, length) {
  const endsName = !/[a-z0-9_]/.test(lower[start + length] ?? "");
  const begins = start === Number(label[0] === "<") ? 30 : startsWord(label, start) ? 10 : 0;
  return 1000 + begins + (endsName ? 15 : 0);
}

function matchRest(entry, words) {
  entry.rest ??= `${entry.path}\n${entry.brief}`.toLowerCase();
  if (!words.every((word) => entry.rest.includes(word))) return null;
  return { score: entry.rest.includes(`/${words[0]}\n`) ? 900 : -100, places: [] };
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
