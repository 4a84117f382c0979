// Ranks names against what was typed: the file named, then whole runs of letters, one slip, and letters in order.
function bestMatches(entries, typed, most, bonusOf) {
  const path = pastedPath(typed).toLowerCase();
  const query = path.replace(/\s+/g, "");
  const name = lastPart(query);
  const named = new Set(filesCalled(entries, typed));
  // A directory needs no final slash. It comes after a project file of that name, and before an external header.
  const directories = new Set(filesCalled(entries, `${pastedPath(typed)}/`));
  const directoryScore = typed.includes("<") || [...named].some((entry) => entry.external === false) ? 2500 : 3500;
  const best = [];
  const others = [];

  // Among equals the shorter name wins, then the file with more dependants.
  function offer(entry, score, places) {
    const rank = score + bonusOf(entry) - entry.label.length / 1e3 + (entry.includedBy?.length ?? 0) / 1e9;
    if (best.length === most && rank <= best.at(-1).rank) return;
    best.splice(best.findLastIndex((hit) => hit.rank >= rank) + 1, 0, { entry, rank, places: places ?? placesOf(entry, query) ?? placesOf(entry, name) ?? [] });
    best.length = Math.min(best.length, most);
  }

  for (const entry of query ? entries : []) {
    entry.lower ??= entry.label.normalize().toLowerCase();
    entry.lowerPath ??= ownPath(entry).toLowerCase();
    if (named.has(entry)) offer(entry, 3000);
    else if (directories.has(entry)) offer(entry, directoryScore);
    else if (endsWith(entry.lowerPath, path)) offer(entry, 2000);
    else if (entry.lower.includes(query)) offer(entry, wholeScore(entry.label, entry.lower, query));
    else if (name !== query && entry.lowerPath.includes(query)) offer(entry, wholeScore(entry.path, entry.lowerPath, query));
    else others.push(entry);
  }
  // Looser matches rank below all of those, and cost far more to score.
  if (best.length < most) {
    const words = path.split(/\s+/);
    const nameLetters = wordsOf(name).join("");
    for (const entry of others) {
      const match = matchSlip(entry, query, name) ?? matchSlipInWords(entry, nameLetters) ?? matchLetters(entry, query) ?? matchRest(entry, words);
      if (match) offer(entry, match.score, match.places);
    }
  }
  return best;
}

function placesOf({ lower }, run) {
  const start = lower.indexOf(run);
  return start < 0 ? null : run.split("").map((_, index) => start + index);
}

function startsWord(label, place) {
  return place === 0 || /^[^A-Za-z0-9]|^[^A-Z][A-Z]/.test(label.slice(place - 1, place + 1));
}

function wholeScore(label, lower, query) {
  const start = lower.indexOf(query);
  const endsName = !/[a-z0-9_]/.test(lower[start + query.length] ?? "");
  const begins = [Number(label[0] === "<"), label.lastIndexOf("/") + 1].includes(start) ? 30 : startsWord(label, start) ? 10 : 0;
  return 1000 + begins + (endsName ? 15 : 0);
}

function matchRest(entry, words) {
  entry.rest ??= `${entry.path}\n${entry.brief}`.toLowerCase();
  return words.every((word) => entry.rest.includes(word)) ? { score: -100 } : null;
}

// One letter is wrong, missing or extra, or two neighbours are swapped.
function differsByOneSlip(typed, right) {
  if (Math.abs(typed.length - right.length) > 1) return false;
  let at = 0;
  while (at < typed.length && typed[at] === right[at]) at++;
  const sameFrom = (inTyped, inRight) => typed.slice(at + inTyped) === right.slice(at + inRight);
  return sameFrom(1, 1) || sameFrom(0, 1) || sameFrom(1, 0) || (typed[at] === right[at + 1] && typed[at + 1] === right[at] && sameFrom(2, 2));
}

function matchSlip({ lowerPath }, query, name) {
  if (query.length < 3) return null;
  const own = lastPart(lowerPath);
  if (name !== query && differsByOneSlip(query, lowerPath.split("/").slice(-query.split("/").length).join("/"))) return { score: 980 };
  if (own === name) return { score: 960 }; // in another folder
  if (differsByOneSlip(name, own)) return { score: 940 };
  if (differsByOneSlip(name, own.replace(/\.\w+$/, ""))) return { score: 920 };
  return name.length > 5 && differsByOneSlip(name, own.slice(0, name.length)) ? { score: 900 } : null;
}

// "HTTPServer_v2.h" has HTTP, Server, v, 2 and h.
function wordsOf(name) {
  const parted = name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/(\p{Lu})(\p{Lu}\p{Ll})/gu, "$1 $2");
  return parted.match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? [];
}

// A slip in any word of the name, or in several words in a row. What stands between words does not count.
function matchSlipInWords(entry, typed) {
  if (typed.length < 3) return null;
  entry.words ??= wordsOf(lastPart(ownPath(entry).replace(/\/$/, ""))).map((word) => word.toLowerCase());
  for (let first = 0; first < entry.words.length; first++) {
    let run = "";
    for (let last = first; last < entry.words.length && run.length <= typed.length; last++) {
      run += entry.words[last];
      if (run.length >= 3 && differsByOneSlip(typed, run)) return { score: 880, places: placesOf(entry, run) };
    }
    // The last word may not be typed to its end yet.
    if (typed.length > 5 && differsByOneSlip(typed, run.slice(0, typed.length))) return { score: 860 };
  }
  return null;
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
