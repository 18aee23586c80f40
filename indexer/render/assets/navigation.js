// The keyboard and the history. The address holds all that is needed to show a view again.
const [main, notice] = ["entry", "notice"].map((id) => document.getElementById(id));
const siteTitle = document.title;
const visits = new Map(); // by the `visit` of each step in the history: what it showed when it was left
let view = parseAddress(location.hash);
let visit = null;

const addressOf = ({ id, q, kind, at }) => address(id, { q, kind, at });
const isListHidden = () => !query.offsetParent; // on a narrow screen, an entry takes its place

function content() {
  const back = element("a", { class: "back", href: "#" }, "\u2190 All entries");
  if (items.has(view.id)) return [back, entryView(items.get(view.id), view.at)];
  const registrations = data.entries.filter(isRegistration);
  return [
    back,
    element("h1", {}, siteTitle),
    view.id && element("p", { class: "state" }, `This index has no entry ${view.id}.`),
    element("p", {}, `${registrations.length} registrations, read from the source. Choose one, or press / to search.`),
    element("p", { class: "soft" }, inlineMarkup("Search for words, `kind:name`, `field:name`, a dotted path or a file's path.")),
  ];
}

function leave(row) {
  const place = { nodes: [...main.children], entry: main.scrollTop, list: results.scrollTop, page: window.scrollY, limit, row };
  visits.set(visit, place);
  return place;
}

// Shows what the address says. `row` is the number of the result that was opened, or -1.
function arrive(row = -1) {
  const left = leave(row);
  if (!history.state) history.replaceState({ visit: Math.random() }, "");
  visit = history.state.visit;
  const before = visits.get(visit);
  view = parseAddress(location.hash);
  limit = before?.limit ?? limit;
  query.value = view.q;
  document.title = items.has(view.id) ? `${items.get(view.id).name} \u00b7 ${siteTitle}` : siteTitle;
  document.body.classList.toggle("reading", Boolean(view.id));
  showResults();
  main.replaceChildren();
  build(main, {}, before?.nodes ?? content());

  const openedFromHere = resultLinks()[before?.row];
  if (openedFromHere && !isListHidden()) openedFromHere.focus({ preventScroll: true });
  else if (view.id) main.focus({ preventScroll: true });
  main.scrollTop = before?.entry ?? 0;
  results.scrollTop = (before ?? left).list;
  window.scrollTo(0, before?.page ?? 0);
  if (!before) main.querySelector(".match")?.scrollIntoView({ block: "center" });
}

function go(id, at, row) {
  const next = addressOf({ ...view, id, at });
  // How many steps back the list is. It is unknown (NaN) for a visitor who came by a link to an entry.
  const stepsFromList = view.id ? history.state.stepsFromList : 0;
  if (next === addressOf(view)) history.replaceState({ visit: Math.random(), stepsFromList }, "", next);
  else history.pushState({ visit: Math.random(), stepsFromList: stepsFromList + 1 }, "", next);
  arrive(row);
}

// Returns from an entry to its row in the list.
function backToList() {
  if (isListHidden() && history.state.stepsFromList) {
    history.go(-history.state.stepsFromList);
    return;
  }
  const shownId = view.id;
  if (isListHidden()) go("", "");
  const row = resultLinks().find((link) => parseAddress(link.hash).id === shownId);
  (row ?? query).focus();
}

function startSearch() {
  if (isListHidden()) go("", "");
  query.focus();
  query.select();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const hash = link?.getAttribute("href");
  if (!hash?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const { id, at } = parseAddress(hash);
  if (link.classList.contains("back")) backToList();
  else go(id, at, resultLinks().indexOf(link));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.isComposing) return;
  const stops = [query, ...resultLinks()];
  const at = stops.indexOf(document.activeElement);
  if (event.key === "Escape" && at < 0 && view.id) backToList();
  else if ((event.key === "/" || event.key === "Escape") && at !== 0) startSearch();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (event.key === "ArrowDown" && at >= 0) stops[at + 1]?.focus();
  else if (event.key === "ArrowUp" && at > 0) stops[at - 1].focus();
  else return;
  event.preventDefault();
});

window.addEventListener("popstate", () => arrive());
history.scrollRestoration = "manual";
notice.hidden = !data.notice;
build(notice, {}, inlineMarkup(data.notice));
arrive();
