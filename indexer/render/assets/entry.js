// Lays out one entry: the outline that `describe` prints, with links.
const linkTo = (id, text) => (items.has(id) ? element("a", { href: address(id) }, foldable(text)) : foldable(text));

function membersOf(entry, title) {
  return (shared[entry?.sections[title]] ?? []).map((number) => {
    const [name, owner, type, fallback, doc, signature, required, deprecated, notes, configs] = shared[number];
    return { name, owner, type, fallback, doc, signature, required, deprecated, notes, configs };
  });
}

// Of several registrations with one `kind:name`, an entry means the one that it has an edge to.
function resolved(entry, id) {
  const rivals = registrationsByName.get(id) ?? [];
  const edges = [...(outgoing.get(entry.id) ?? []), ...(incoming.get(entry.id) ?? [])];
  return (rivals.find((rival) => edges.some((edge) => edge.id === rival.id)) ?? rivals[0])?.id ?? id;
}

function factRows(entry) {
  return entry.facts.map((number) => {
    const [label, values, isList] = shared[number];
    const nodes = values.map(([text, id], place) => {
      const target = resolved(entry, id);
      return [place > 0 && (isList ? ", " : element("br", {})), target === entry.id ? foldable(text) : linkTo(target, text)];
    });
    const [[first]] = values;
    let content = nodes;
    if (label === "returns") content = linkedType(first, []);
    else if (first.includes("`zoo-index ")) content = inlineMarkup(first);
    return [element("dt", {}, label), element("dd", { "data-fact": label }, content)];
  });
}

function linkedType(text, configs) {
  return text.split(/('[^']*'|[\p{L}\p{N}_]+)/u).map((word) => {
    const namesakes = classesByName.get(word) ?? [];
    const target = configs.find((config) => lastName(config) === word) ?? (namesakes.length === 1 && namesakes[0].id);
    return target ? linkTo(target, word) : word;
  });
}

// What a `details` holds is made when it is first opened, since configs may hold one another without end.
function collapsed(title, isOpen, content) {
  const details = element("details", {}, element("summary", {}, title));
  const fill = () => details.children.length === 1 && build(details, {}, [content()]);
  details.addEventListener("toggle", fill);
  details.open = isOpen;
  if (isOpen) fill();
  return details;
}

// `at` is the path of the member that was searched for, and `section` the name of a field to show opened.
function memberView(member, at, section) {
  const isOnPath = at[0] === member.name;
  const headline = [
    element("b", {}, foldable(member.name)),
    member.signature,
    member.type && [": ", linkedType(member.type, member.configs)],
    member.fallback && element("span", { class: "soft" }, ` = ${member.fallback}`),
  ];
  const nested = member.configs.filter((config) => membersOf(items.get(config), "Fields").length);
  const holds = (config) => membersOf(items.get(config), "Fields").some((field) => field.name === at[1]);
  const opened = isOnPath ? nested.find(holds) : member.name === section && nested[0];
  const classes = ["member", isOnPath && !opened && "match", member.deprecated && "deprecated"];
  return element(
    "div",
    { class: classes.filter(Boolean).join(" ") },
    element("div", {}, element("code", {}, headline), member.required && [" ", element("small", { class: "state" }, "required")]),
    member.doc && docstringView(member.doc),
    member.notes && element("p", { class: "soft" }, member.notes),
    nested.map((config) => {
      const fields = () => fieldGroups(items.get(config), config === opened ? at.slice(1) : [], "");
      return collapsed(`Fields of ${lastName(config)}`, config === opened, fields);
    }),
  );
}

function byOwner(members, own, origin, view) {
  return [...grouped(members, (member) => member.owner)].map(([owner, group]) => [
    owner !== own && element("h3", {}, `${origin} `, linkTo(owner, lastName(owner))),
    group.map(view),
  ]);
}

function groupOf(field) {
  if (field.deprecated) return "Deprecated";
  return field.required ? "Required" : "Optional";
}

function fieldGroups(entry, at, section) {
  const view = (member) => memberView(member, at, section);
  const groups = grouped(membersOf(entry, "Fields"), groupOf);
  const titled = (title) => groups.has(title) && [element("h3", {}, title), groups.get(title).map(view)];
  return [titled("Required"), byOwner(groups.get("Optional") ?? [], null, "Optional, from", view), titled("Deprecated")];
}

function sectionView(entry, title, at) {
  const members = membersOf(entry, title);
  const heading = element("h2", {}, `${title} (${members.length})`);
  if (title === "Fields") return [heading, fieldGroups(entry, at, entry.kind)];
  if (title === "Parameters") return [heading, byOwner(members, entry.target, "Through **kwargs, from", (member) => memberView(member, at))];
  return collapsed(heading, false, () => byOwner(members, entry.target, "Inherited from", (member) => memberView(member, [])));
}

function entryView(entry, at) {
  const neighbourhood = picture(entry);
  return [
    element("h1", {}, foldable(entry.name), " ", element("small", {}, entry.kind), entry.state && [" ", element("small", { class: "state" }, entry.state)]),
    shared[entry.doc] && docstringView(shared[entry.doc]),
    element("dl", {}, factRows(entry)),
    Object.keys(entry.sections).map((title) => sectionView(entry, title, at ? at.split(".") : [])),
    neighbourhood && [element("h2", {}, "Neighbourhood"), neighbourhood],
  ];
}
