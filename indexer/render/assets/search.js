// Ranks entries exactly as `query/search.py` does, over the same terms. Its comments give the reasons.
const [DOC, COST_OF_PREFIX, COST_OF_INNER_PART, SHORTEST_TYPO, SNIPPET] = [9, 2, 4, 4, 100];
const FIELDS_ONLY = "field:";
const QUOTES = "[\"'`\u2018\u2019\u201c\u201d]+";
const searchable = data.entries.filter((entry) => entry.terms);
const scopes = new Set([FIELDS_ONLY, ...searchable.map((entry) => `${entry.kind.toLowerCase()}:`)]);
const foldedTexts = new Map();

const folded = (text) => text.toLowerCase().replace(/[_-]/g, "");
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// Returns the scope that a search starts with, such as `loss:`, if any, and its words without their quotes.
function readSearch(typed) {
  const text = typed.toLowerCase().trim().replace(new RegExp(`^${QUOTES}`), "");
  const start = text.slice(0, text.indexOf(":") + 1);
  const scope = scopes.has(start) ? start : "";
  const words = text.slice(scope.length).split(/\s+/);
  return { scope, words: words.map((word) => word.replace(new RegExp(`^${QUOTES}|${QUOTES}$`, "g"), "")).filter(folded) };
}

// Returns the ways to take a word. A file's path may also mean its module.
function readings(word) {
  const module = word.replace(/(?:[/\\]__init__)?\.py(?::\d+)*$/, "").replace(/[/\\]/g, ".").replace(/^\.+|\.+$/g, "");
  if (module === word) return [word];
  const parts = module.split(".");
  const shorter = parts.slice(1, -1).map((_, start) => parts.slice(start + 1).join("."));
  return [word, module, ...shorter].filter(folded);
}

// Returns a pattern for a word with one letter wrong, extra, missing, or swapped with the next.
function withATypo(letters) {
  const forms = letters.flatMap((letter, place) => {
    const before = letters.slice(0, place).join("");
    const following = letters[place + 1] ?? "";
    const after = letters.slice(place + 2).join("");
    return [
      escaped(before) + "\\S?" + escaped(following + after),
      escaped(before) + "\\S" + escaped(letter + following + after),
      escaped(before + following + letter + after),
    ];
  });
  return forms.join("|");
}

function searchInProse(pattern) {
  const start = new RegExp(`(?<![a-z0-9])(?:${pattern})`, "u");
  return (text) => start.test(folded(text)) || start.test(text.toLowerCase().replace(/[_-]/g, " "));
}

function termOf(number) {
  const [matched, spelling, cost, member] = shared[number];
  if (!foldedTexts.has(spelling)) foldedTexts.set(spelling, folded(shared[spelling]));
  return { matched, spelling: shared[spelling], text: foldedTexts.get(spelling), cost, member };
}

// Returns the cost function of a pattern that may match any part of a name, or the start of a word in prose.
function costOfMatch(pattern) {
  const [whole, start, inside] = [`^(?:${pattern})$`, `^(?:${pattern})`, pattern].map((source) => new RegExp(source, "u"));
  const isInProse = searchInProse(pattern);
  return (term) => {
    if (term.cost === DOC) return isInProse(term.spelling) ? DOC : Infinity;
    if (!inside.test(term.text)) return Infinity;
    if (whole.test(term.text)) return term.cost;
    return term.cost + (start.test(term.text) ? COST_OF_PREFIX : COST_OF_INNER_PART);
  };
}

// Returns the cost function of a pattern that must match a whole name, or a whole word of one.
function costOfGuess(pattern) {
  const whole = new RegExp(`^(?:${pattern})$`, "u");
  return (term) => {
    if (term.cost === DOC) return Infinity;
    if (whole.test(term.text)) return term.cost;
    const words = term.spelling.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
    return words.some((word) => whole.test(word.toLowerCase())) ? term.cost + COST_OF_INNER_PART : Infinity;
  };
}

// Returns, for each entry, the best of its terms that a pattern matches. Only terms that pass `counts` are tried.
function bestMatches(entries, pattern, makeCost, counts) {
  const costInScope = makeCost(pattern);
  const costOf = (term) => (counts(term) ? costInScope(term) : Infinity);
  const isInProse = searchInProse(pattern);
  const costs = new Map(); // many entries share the terms of one config
  return entries.map((entry) => {
    let best = null;
    for (const number of entry.terms) {
      if (!costs.has(number)) costs.set(number, costOf(termOf(number)));
      if (costs.get(number) < (best?.cost ?? Infinity)) best = { cost: costs.get(number), number, isInProse };
    }
    return best;
  });
}

function matchesOfWord(entries, word, counts) {
  for (const reading of readings(word)) {
    const pattern = reading.split(/[_-]/).filter(Boolean).map(escaped).join("\\s*");
    const matches = bestMatches(entries, pattern, costOfMatch, counts);
    if (matches.some(Boolean)) return matches;
  }
  return entries.map(() => null);
}

// Returns the text that matched, with the field that it belongs to.
function shownText(term, isInProse) {
  let text = term.spelling;
  if (term.matched === "doc") {
    const letters = [...(text.split("\n").find(isInProse) ?? text).trim()];
    text = letters.slice(0, SNIPPET).join("") + (letters.length > SNIPPET ? "..." : "");
  }
  if (lastName(term.member) === text) return term.member;
  return term.member ? `${term.member}: ${text}` : text;
}

function search(text) {
  const { scope, words } = readSearch(text);
  if (!words.length && !scope) return searchable.filter(isRegistration).map((entry) => ({ entry, matched: "name", member: "" }));
  const entries = searchable.filter((entry) => ["", FIELDS_ONLY, `${entry.kind.toLowerCase()}:`].includes(scope));
  const isInScope = (term) => scope !== FIELDS_ONLY || term.matched === "field" || term.matched === "parameter";

  let isGuess = false;
  const matchesOfEachWord = (words.length ? words : [""]).map((word) => {
    const matches = matchesOfWord(entries, word, isInScope);
    const letters = [...folded(word)];
    if (matches.some(Boolean) || letters.length < SHORTEST_TYPO) return matches;
    isGuess = true;
    return bestMatches(entries, withATypo(letters), costOfGuess, isInScope);
  });

  const hits = entries.flatMap((entry, place) => {
    const found = matchesOfEachWord.map((matches) => matches[place]);
    if (!found.every(Boolean)) return [];
    const weakest = found.reduce((one, other) => (other.cost > one.cost ? other : one));
    const term = termOf(weakest.number);
    const cost = found.reduce((sum, match) => sum + match.cost, 0);
    return [{ entry, cost, isGuess, matched: term.matched, member: term.member, text: shownText(term, weakest.isInProse) }];
  });
  return hits.sort((one, other) => one.cost - other.cost);
}
