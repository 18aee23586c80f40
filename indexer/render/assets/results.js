// The list of results, with its filters and its count. It shows `view`, which navigation.js keeps.
const [query, kindBar, fieldsButton, counter, results] = ["search", "kinds", "fields", "count", "results"].map((id) => document.getElementById(id));
const PAGE = 100;
let limit = PAGE; // how many rows the list shows

const resultLinks = () => [...results.querySelectorAll("a")];

function showKinds(hits) {
  const counts = grouped(hits, (hit) => hit.entry.kind);
  const kinds = new Set(["", ...searchable.map((entry) => entry.kind).filter((kind) => counts.has(kind)), view.kind]);
  const hadFocus = kindBar.contains(document.activeElement);
  const buttons = [...kinds].map((kind) => {
    const total = kind ? (counts.get(kind)?.length ?? 0) : hits.length;
    const button = element("button", { "aria-pressed": kind === view.kind }, `${kind || "all"} ${total}`);
    button.onclick = () => refine({ kind });
    return button;
  });
  kindBar.replaceChildren(...buttons);
  if (hadFocus) kindBar.querySelector("[aria-pressed=true]").focus();
}

// Says how many hits are shown, whether they are only guesses, and where the filter hides others.
function showCount(shown, hidden) {
  const areGuesses = [...shown, ...hidden].some((hit) => hit.isGuess);
  const sentences = [];
  if (areGuesses || (!shown.length && !hidden.length)) sentences.push("Nothing matches.");
  else sentences.push(shown.length ? `${shown.length} found.` : `No ${view.kind} matches.`);
  if (areGuesses && shown.length) sentences.push(`${shown.length} ${shown.length === 1 ? "guess" : "guesses"} at a typo:`);

  const elsewhere = [...grouped(hidden, (hit) => hit.entry.kind)].map(([kind, hits]) => `${kind} (${hits.length})`);
  const offersOthers = view.q.trim() && hidden.length;
  if (offersOthers) sentences.push(`${areGuesses ? "Guesses" : "Matches"} of other kinds: ${elsewhere.join(", ")}.`);
  const showAll = element("button", {}, "Show all kinds");
  showAll.onclick = () => refine({ kind: "" });
  counter.replaceChildren(sentences.join(" "), ...(offersOthers ? [" ", showAll] : []));
}

function resultRow({ entry, matched, text, member }) {
  const link = element(
    "a",
    { href: addressOf({ ...view, id: entry.id, at: member }) },
    element("span", {}, foldable(entry.name)),
    element("small", {}, entry.state ? `${entry.state} ${entry.kind}` : entry.kind),
    matched !== "name" && element("small", { class: "reason" }, `${matched} `, foldable(withoutMarkup(text))),
  );
  if (entry.id === view.id) link.setAttribute("aria-current", "page");
  return element("li", {}, link);
}

const withoutMarkup = (text) => element("span", {}, inlineMarkup(text)).textContent;

function showMore() {
  const firstNew = limit;
  limit += 5 * PAGE;
  showResults();
  resultLinks()[firstNew].focus();
}

function showResults() {
  const hits = search(view.q);
  const isShown = (hit) => !view.kind || hit.entry.kind === view.kind;
  const shown = hits.filter(isShown);
  showKinds(hits);
  showCount(shown, hits.filter((hit) => !isShown(hit)));
  fieldsButton.setAttribute("aria-pressed", view.q.startsWith(FIELDS_ONLY));
  const rows = shown.slice(0, limit).map(resultRow);
  if (shown.length > limit) {
    const more = element("button", {}, "Show more");
    more.onclick = showMore;
    rows.push(element("li", {}, more));
  }
  results.replaceChildren(...rows);
}

// Changes the query or the filter. That is no new step in the history.
function refine(change) {
  view = { ...view, ...change };
  limit = PAGE;
  showResults();
  results.scrollTop = 0;
  history.replaceState(history.state, "", addressOf(view));
}

query.addEventListener("input", () => refine({ q: query.value }));
fieldsButton.addEventListener("click", () => {
  query.value = view.q.startsWith(FIELDS_ONLY) ? view.q.slice(FIELDS_ONLY.length) : FIELDS_ONLY + view.q;
  refine({ q: query.value });
  query.focus();
});
