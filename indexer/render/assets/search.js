// Ranks entries exactly as `query/search.py` does, over the same terms.
const [DOC, SHORTEST_TYPO, SNIPPET] = [9, 4, 100];
const searchable = data.entries.filter((entry) => entry.terms);
const folded = (text) => text.toLowerCase().replace(/[_-]/g, "");
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const foldedTexts = new Map();

function inProse(pattern) {
  const start = new RegExp(`(?<![a-z0-9])(?:${pattern})`, "u");
  return (text) => start.test(folded(text)) || start.test(text.toLowerCase().replace(/[_-]/g, " "));
}

function termOf(number) {
  const [matched, spelling, cost, member] = shared[number];
  if (!foldedTexts.has(spelling)) foldedTexts.set(spelling, folded(shared[spelling]));
  return { matched, spelling: shared[spelling], text: foldedTexts.get(spelling), cost, member };
}

function withATypo(letters) {
  const forms = letters.flatMap((letter, place) => {
    const [before, following, after] = [letters.slice(0, place).join(""), letters[place + 1] ?? "", letters.slice(place + 2).join("")];
    return [
      escaped(before) + "\\S?" + escaped(following + after),
      escaped(before) + "\\S" + escaped(letter + following + after),
      escaped(before + following + letter + after),
    ];
  });
  return forms.join("|");
}

function matches(pattern) {
  const [whole, start, inside] = [`^(?:${pattern})$`, `^(?:${pattern})`, pattern].map((source) => new RegExp(source, "u"));
  const prose = inProse(pattern);
  const costs = new Map();
  function costOf({ spelling, text, cost }) {
    if (cost === DOC) return prose(spelling) ? DOC : Infinity;
    if (!inside.test(text)) return Infinity;
    return cost + (whole.test(text) ? 0 : start.test(text) ? 2 : 4);
  }
  return searchable.map((entry) => {
    let best = null;
    for (const number of entry.terms) {
      if (!costs.has(number)) costs.set(number, costOf(termOf(number)));
      if (costs.get(number) < (best?.cost ?? Infinity)) best = { cost: costs.get(number), number, prose };
    }
    return best;
  });
}

function shownText(term, prose) {
  let text = term.spelling;
  if (term.matched === "doc") {
    const letters = [...(text.split("\n").find(prose) ?? text).trim()];
    text = letters.slice(0, SNIPPET).join("") + (letters.length > SNIPPET ? "..." : "");
  }
  if (lastName(term.member) === text) return term.member;
  return term.member ? `${term.member}: ${text}` : text;
}

function search(text) {
  const words = text.toLowerCase().split(/\s+/).filter(folded);
  if (!words.length) return searchable.filter(isRegistration).map((entry) => ({ entry, matched: "name", member: "" }));
  const columns = words.map((word) => {
    const column = matches(word.split(/[_-]/).filter(Boolean).map(escaped).join("\\s*"));
    const letters = [...folded(word)];
    return column.some(Boolean) || letters.length < SHORTEST_TYPO ? column : matches(withATypo(letters));
  });
  const hits = searchable.flatMap((entry, place) => {
    const candidates = columns.map((column) => column[place]);
    if (!candidates.every(Boolean)) return [];
    const weakest = candidates.reduce((one, other) => (other.cost > one.cost ? other : one));
    const term = termOf(weakest.number);
    const cost = candidates.reduce((sum, candidate) => sum + candidate.cost, 0);
    return [{ entry, cost, matched: term.matched, member: term.member, text: shownText(term, weakest.prose) }];
  });
  return hits.sort((one, other) => one.cost - other.cost);
}
