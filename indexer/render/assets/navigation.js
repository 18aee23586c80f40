// The list of results, the keyboard, and the history. The address holds all that is needed to show a view again.
const [query, kindBar, counter, results, main, notice] = ["search", "kinds", "count", "results", "entry", "notice"].map((id) => document.getElementById(id));
const PAGE = 100;
const siteTitle = document.title;
const registrations = data.entries.filter(isRegistration);
const visits = new Map(); // what each place in the history showed when it was left
let view = parseAddress(location.hash);
let visit = null;
let limit = PAGE;

const addressOf = ({ id, q, kind, at }) => address(id, { q, kind, at });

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

function resultRow({ entry, matched, text, member }) {
  const link = element(
    "a",
    { href: addressOf({ ...view, id: entry.id, at: member }) },
    element("span", {}, foldable(entry.name)),
    element("small", {}, entry.state ? `${entry.state} ${entry.kind}` : entry.kind),
    matched !== "name" && element("small", { class: "reason" }, `${matched} `, foldable(text)),
  );
  if (entry.id === view.id) link.setAttribute("aria-current", "page");
  return element("li", {}, link);
}

function showResults() {
  const hits = search(view.q);
  const found = hits.filter((hit) => !view.kind || hit.entry.kind === view.kind);
  showKinds(hits);
  counter.textContent = found.length ? `${found.length} found` : "Nothing matches.";
  const rows = found.slice(0, limit).map(resultRow);
  if (found.length > limit) {
    const more = element("button", {}, "Show more");
    more.onclick = () => {
      const shown = limit;
      limit += 5 * PAGE;
      showResults();
      results.querySelectorAll("a")[shown].focus();
    };
    rows.push(element("li", {}, more));
  }
  results.replaceChildren(...rows);
}

function refine(change) {
  [view, limit] = [{ ...view, ...change }, PAGE];
  showResults();
  results.scrollTop = 0;
  history.replaceState(visit, "", addressOf(view));
}

function content() {
  const back = element("a", { class: "back", href: "#" }, "\u2190 All entries");
  if (items.has(view.id)) return [back, entryView(items.get(view.id), view.at)];
  return [
    back,
    element("h1", {}, siteTitle),
    view.id && element("p", { class: "state" }, `This index has no entry ${view.id}.`),
    element("p", {}, `${registrations.length} registrations, read from the source. Choose one, or press / to search.`),
  ];
}

function arrive() {
  const left = { nodes: [...main.children], entry: main.scrollTop, list: results.scrollTop, page: window.scrollY, limit };
  visits.set(visit, left);
  visit = history.state ?? Math.random();
  history.replaceState(visit, "");
  const before = visits.get(visit);
  [view, limit] = [parseAddress(location.hash), before?.limit ?? limit];
  query.value = view.q;
  document.title = items.has(view.id) ? `${items.get(view.id).name} \u00b7 ${siteTitle}` : siteTitle;
  document.body.classList.toggle("reading", Boolean(view.id));
  showResults();
  main.replaceChildren();
  build(main, {}, before?.nodes ?? content());
  if (view.id) main.focus({ preventScroll: true });
  main.scrollTop = before?.entry ?? 0;
  results.scrollTop = (before ?? left).list;
  window.scrollTo(0, before?.page ?? 0);
  if (!before) main.querySelector(".match")?.scrollIntoView({ block: "center" });
}

function go(id, at) {
  history.pushState(null, "", addressOf({ ...view, id, at }));
  arrive();
}

function startSearch() {
  if (!query.offsetParent) go("", ""); // on a narrow screen, the entry hides the list
  query.focus();
  query.select();
}

document.addEventListener("click", (event) => {
  const hash = event.target.closest("a")?.getAttribute("href");
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const { id, at } = parseAddress(hash);
  go(id, at);
});
document.addEventListener("keydown", (event) => {
  const stops = [query, ...results.querySelectorAll("a")];
  const at = stops.indexOf(document.activeElement);
  if (event.ctrlKey || event.metaKey || event.isComposing) return;
  if ((event.key === "/" || event.key === "Escape") && at !== 0) startSearch();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (event.key === "ArrowDown" && at >= 0) stops[at + 1]?.focus();
  else if (event.key === "ArrowUp" && at > 0) stops[at - 1].focus();
  else return;
  event.preventDefault();
});
query.addEventListener("input", () => refine({ q: query.value }));
window.addEventListener("popstate", arrive);
history.scrollRestoration = "manual";
notice.hidden = !data.notice;
build(notice, {}, withCode(data.notice));
arrive();
