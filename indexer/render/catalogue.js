"use strict";
// Everything from the index goes into the page as text nodes, so no name or docstring can become markup.
const data = JSON.parse(document.getElementById("data").textContent);
const [search, kindBar, counter, results, main] = ["search", "kinds", "count", "results", "entry"].map((id) => document.getElementById(id));
const PAGE = 100;
const MAX_NEIGHBOURS = 12;
const siteTitle = document.title;
const definitions = new Map(Object.entries(data.definitions));
const items = new Map();
const outgoing = new Map();
const incoming = new Map();
let kind = null;
let limit = PAGE;

const lastName = (name) => name.slice(name.lastIndexOf(".") + 1);
const fieldsOf = (item) => (definitions.get(item.config || item.target)?.fields ?? []).map((number) => data.fields[number]);
const address = (id) => "#" + encodeURIComponent(id.toWellFormed?.() ?? id).replaceAll("%3A", ":").replaceAll("%2F", "/");
const terms = () => search.value.toLowerCase().split(/\s+/).filter(Boolean);

for (const [id, it] of definitions) items.set(id, { id, kind: it.kind, name: lastName(id), target: id, file: it.file, facts: {} });
for (const entry of data.entries) {
  const definition = definitions.get(entry.target);
  entry.folded = entry.name.toLowerCase();
  entry.fieldNames = fieldsOf(entry).map((field) => field[0]).join(" ").toLowerCase();
  entry.text = [entry.target, definition?.doc, definition?.signature, ...fieldsOf(entry).map((field) => field[3])].join(" ").toLowerCase();
  items.set(entry.id, entry);
}
for (const [source, relation, target] of data.edges) {
  for (const [map, from, to] of [[outgoing, source, target], [incoming, target, source]]) {
    if (!map.has(from)) map.set(from, []);
    map.get(from).push({ id: to, relation });
  }
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}
const element = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const drawn = (tag, attributes, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const link = (id, text) => (items.has(id) ? element("a", { href: address(id) }, text ?? items.get(id).name) : element("span", {}, id));
const joined = (nodes) => nodes.flatMap((node, number) => (number ? [", ", node] : [node]));

function currentId() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return "";
  }
}

function rank(entry, words) {
  let worst = 0;
  for (const word of words) {
    const places = [entry.folded === word, entry.folded.startsWith(word), entry.folded.includes(word)];
    const place = places.includes(true) ? places.indexOf(true) : entry.fieldNames.includes(word) ? 3 : entry.text.includes(word) ? 4 : -1;
    if (place < 0) return -1;
    worst = Math.max(worst, place);
  }
  return worst;
}

function showResults() {
  const words = terms();
  const isModel = (entry) => Number(entry.kind.startsWith("model"));
  const found = data.entries
    .filter((entry) => kind === null || entry.kind === kind)
    .map((entry) => [rank(entry, words), entry])
    .filter(([place]) => place >= 0)
    .sort((one, other) => one[0] - other[0] || isModel(other[1]) - isModel(one[1]));
  counter.textContent = found.length ? `${found.length} of ${data.entries.length}` : "Nothing matches.";
  const rows = found.slice(0, limit).map(([place, entry]) => {
    const note = entry.kind + (["", "", "", " \u00b7 field", " \u00b7 docs"][place] ?? "");
    return element("li", {}, element("a", { href: address(entry.id) }, element("span", {}, entry.name), element("small", {}, note)));
  });
  if (found.length > limit) {
    const more = element("button", {}, "Show more");
    more.onclick = () => {
      limit += 5 * PAGE;
      showResults();
      results.querySelectorAll("a")[rows.length - 1].focus();
    };
    rows.push(element("li", {}, more));
  }
  results.replaceChildren(...rows);
  markCurrent();
}

function markCurrent() {
  const here = address(currentId());
  for (const anchor of results.querySelectorAll("a")) {
    if (anchor.getAttribute("href") === here) anchor.setAttribute("aria-current", "page");
    else anchor.removeAttribute("aria-current");
  }
}

function picture(item) {
  const [left, right] = [incoming, outgoing].map((map) => map.get(item.id) ?? []);
  if (!left.length && !right.length) return null;
  const [width, gap, row] = [250, 50, 44];
  const height = row * Math.min(Math.max(left.length, right.length), MAX_NEIGHBOURS + 1);
  const middle = left.length ? width + gap : 0;
  const box = (id, x, y, note) => {
    const name = items.get(id)?.name ?? id;
    const parts = [
      drawn("title", {}, id),
      drawn("rect", { x: x + 1, y: y - 18, width: width - 2, height: 36, rx: 6 }),
      drawn("text", { x: x + 10, y: y - 5, class: "relation" }, note),
      drawn("text", { x: x + 10, y: y + 11 }, name.length > 32 ? name.slice(0, 31) + "\u2026" : name),
    ];
    if (id === item.id) return drawn("g", { class: "centre" }, parts);
    return items.has(id) ? drawn("a", { href: address(id) }, parts) : drawn("g", { class: "outside" }, parts);
  };
  const side = (neighbours, x, from, to, isLeft) => {
    const shown = neighbours.slice(0, MAX_NEIGHBOURS);
    const top = (height - row * Math.min(neighbours.length, MAX_NEIGHBOURS + 1)) / 2 + row / 2;
    const nodes = shown.flatMap(({ id, relation }, number) => {
      const [y, bend] = [top + row * number, (from + to) / 2];
      const note = isLeft ? `${items.get(id).kind} \u00b7 ${relation} \u2192` : `\u2192 ${relation}`;
      return [drawn("path", { d: `M${from} ${height / 2} C${bend} ${height / 2} ${bend} ${y} ${to} ${y}` }), box(id, x, y, note)];
    });
    const rest = neighbours.length - shown.length;
    return rest ? [...nodes, drawn("text", { x: x + 10, y: top + row * shown.length, class: "relation" }, `and ${rest} more`)] : nodes;
  };
  const start = middle + width + gap;
  const size = { width: right.length ? start + width : middle + width, height, role: "group", "aria-label": "Neighbourhood" };
  const parts = [side(left, 0, middle, width, true), side(right, start, middle + width, start, false), box(item.id, middle, height / 2, item.kind)];
  return element("div", { class: "picture" }, drawn("svg", size, ...parts));
}

function fieldTable(fields) {
  const words = terms();
  const rows = fields.map(([name, type, fallback, doc, deprecated, choices]) => {
    const matches = words.some((word) => name.toLowerCase().includes(word));
    const listed = choices.length && !type.includes("Literal[") ? ` One of: ${choices.map((choice) => JSON.stringify(choice)).join(", ")}.` : "";
    const cells = [element("code", {}, name), element("code", {}, type), fallback === null ? element("b", {}, "required") : element("code", {}, fallback)];
    const text = (deprecated ? "Deprecated. " : "") + (doc ?? "") + listed;
    return element("tr", { class: `${matches ? "match" : ""} ${deprecated ? "deprecated" : ""}` }, [...cells, text].map((cell) => element("td", {}, cell)));
  });
  const head = element("tr", {}, ["Name", "Type", "Default", "Description"].map((title) => element("th", {}, title)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
}

function entryView(item) {
  const definition = definitions.get(item.target);
  const related = (map, id, relation) => joined((map.get(id) ?? []).filter((it) => it.relation === relation).map((it) => link(it.id)));
  const facts = {
    [definition?.kind === "function" ? "Function" : "Class"]: item.target && (item.target === item.id ? item.id : link(item.target, item.target)),
    Bases: related(outgoing, item.target, "inherits"),
    File: item.file,
    Parameters: definition?.signature && element("code", {}, definition.signature),
    Config: item.config && link(item.config),
    Losses: related(outgoing, item.id, "uses loss"),
    "Reads from": related(outgoing, item.id, "reads from"),
    ...item.facts,
  };
  const rows = Object.entries(facts).filter(([, value]) => value && value.length !== 0);
  const configured = (incoming.get(item.target) ?? []).filter((it) => it.relation === "configured by");
  const users = [...new Set([...(incoming.get(item.id) ?? []), ...configured].map((it) => it.id))].filter((id) => id !== item.id);
  const [fields, neighbourhood] = [fieldsOf(item), picture(item)];
  return [
    element("a", { class: "back", href: "#" }, "\u2190 All entries"),
    element("h1", {}, item.name, element("small", {}, item.kind), item.state && element("small", { class: "state" }, item.state)),
    definition?.doc && element("p", { class: "doc" }, definition.doc),
    element("dl", {}, rows.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)])),
    users.length > 0 && [element("h2", {}, "Used by"), element("p", { id: "users" }, joined(users.map((id) => link(id))))],
    neighbourhood && [element("h2", {}, "Neighbourhood"), neighbourhood],
    fields.length > 0 && [element("h2", {}, `Fields (${fields.length})`), fieldTable(fields)],
  ];
}

function showEntry() {
  const item = items.get(currentId());
  const welcome = [
    element("h1", {}, siteTitle),
    element("p", {}, `${data.entries.length} registrations, read from the source. Choose one, or press / to search.`),
    currentId() && element("p", { class: "state" }, `This index has no entry ${currentId()}.`),
    data.notice && element("p", { class: "state" }, data.notice),
  ];
  main.replaceChildren(...(item ? entryView(item) : welcome).flat().filter(Boolean));
  document.title = item ? `${item.name} \u00b7 ${siteTitle}` : siteTitle;
  document.body.classList.toggle("reading", Boolean(item));
  main.scrollTop = 0;
  window.scrollTo(0, 0);
  if (item && !results.contains(document.activeElement)) main.focus();
  markCurrent();
}

for (const name of [null, ...new Set(data.entries.map((entry) => entry.kind))]) {
  const total = data.entries.filter((entry) => name === null || entry.kind === name).length;
  const button = element("button", { "aria-pressed": name === null }, `${name ?? "all"} ${total}`);
  button.onclick = () => {
    [kind, limit] = [name, PAGE];
    for (const other of kindBar.children) other.setAttribute("aria-pressed", other === button);
    showResults();
  };
  kindBar.append(button);
}
search.addEventListener("input", () => {
  limit = PAGE;
  showResults();
  results.scrollTop = 0;
});
document.addEventListener("keydown", (event) => {
  const stops = [search, ...results.querySelectorAll("a")];
  const at = stops.indexOf(document.activeElement);
  if ((event.key === "/" || event.key === "Escape") && at !== 0) search.focus();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (event.key === "ArrowDown" && at >= 0) stops[at + 1]?.focus();
  else if (event.key === "ArrowUp" && at > 0) stops[at - 1].focus();
  else return;
  event.preventDefault();
});
window.addEventListener("hashchange", showEntry);
showResults();
showEntry();
