"use strict";
// The index, and the few ways to put it on the page. It goes in as text nodes, so no name or docstring can become markup.
const data = JSON.parse(document.getElementById("data").textContent);
const shared = data.shared;
const items = new Map(data.entries.map((entry) => [entry.id, entry]));
const isRegistration = (entry) => entry.state !== null;
const lastName = (name) => name.slice(name.lastIndexOf(".") + 1);

function grouped(values, keyOf) {
  const groups = new Map();
  for (const value of values) {
    if (!groups.has(keyOf(value))) groups.set(keyOf(value), []);
    groups.get(keyOf(value)).push(value);
  }
  return groups;
}

const outgoing = grouped(data.edges.map(([from, relation, id]) => ({ from, id, relation })), (edge) => edge.from);
const incoming = grouped(data.edges.map(([id, relation, from]) => ({ from, id, relation })), (edge) => edge.from);
const registrationsByName = grouped(data.entries.filter(isRegistration), (entry) => `${entry.kind}:${entry.name}`);
const classesByName = grouped(data.entries.filter((entry) => !isRegistration(entry) && entry.kind === "class"), (entry) => entry.name);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}
const element = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const drawn = (tag, attributes, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A long dotted name or path is folded at its separators, and not inside a word.
const foldable = (text) => text.split(/(?<=[./_])/).flatMap((part, number) => (number ? [element("wbr", {}), part] : [part]));

// An address is `#ID?q=QUERY&kind=KIND&at=FIELD`, with any part left out.
function address(id, parameters = {}) {
  const path = encodeURIComponent(id.toWellFormed?.() ?? id).replaceAll("%3A", ":").replaceAll("%2F", "/");
  const rest = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#${path}${rest && "?"}${rest}`;
}

function parseAddress(hash) {
  const [path, ...rest] = hash.slice(1).split("?");
  const parameters = { q: "", kind: "", at: "", ...Object.fromEntries(new URLSearchParams(rest.join("?"))) };
  try {
    return { ...parameters, id: decodeURIComponent(path) };
  } catch {
    return { ...parameters, id: path };
  }
}
