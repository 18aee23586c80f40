// Draws an entry between what points at it and what it points at: side by side, or stacked on a narrow screen.
const MAX_NEIGHBOURS = 12;
const [BOX_WIDTH, BOX_HEIGHT, ROW_HEIGHT, COLUMN_GAP, STACK_INDENT] = [250, 36, 44, 50, 30];
const LONGEST_NAME = 32;
const NARROWEST_FOR_COLUMNS = 680; // below this, three columns would be scaled until the text is too small to read

// `x` is the box's left edge, and `y` its middle.
function box(id, note, x, y, isCentre) {
  const name = items.get(id)?.name ?? id;
  const shortened = name.length > LONGEST_NAME ? name.slice(0, LONGEST_NAME - 1) + "\u2026" : name;
  const parts = [
    drawn("title", {}, id),
    drawn("rect", { x: x + 1, y: y - BOX_HEIGHT / 2, width: BOX_WIDTH - 2, height: BOX_HEIGHT, rx: 6 }),
    drawn("text", { x: x + 10, y: y - 5, class: "relation" }, note),
    drawn("text", { x: x + 10, y: y + 11 }, shortened),
  ];
  if (isCentre) return drawn("g", { class: "centre" }, parts);
  return items.has(id) ? drawn("a", { href: address(id) }, parts) : drawn("g", { class: "outside" }, parts);
}

const heightOf = (neighbours) => ROW_HEIGHT * Math.min(neighbours.length, MAX_NEIGHBOURS + 1);

// Draws neighbours one below the other. `lineTo` gives the path from the centre to a box at some height.
function column(neighbours, x, top, lineTo) {
  const shown = neighbours.slice(0, MAX_NEIGHBOURS);
  const middleOf = (row) => top + ROW_HEIGHT * (row + 0.5);
  const nodes = shown.map(({ id, note }, row) => [drawn("path", { d: lineTo(middleOf(row)) }), box(id, note, x, middleOf(row))]);
  const hidden = neighbours.length - shown.length;
  return [nodes, hidden && drawn("text", { x: x + 10, y: middleOf(shown.length), class: "relation" }, `and ${hidden} more`)];
}

function sideBySide(entry, sources, targets) {
  const height = Math.max(heightOf(sources), heightOf(targets));
  const centre = sources.length ? BOX_WIDTH + COLUMN_GAP : 0;
  const right = centre + BOX_WIDTH + COLUMN_GAP;
  const curve = (from, to) => (y) => `M${from} ${height / 2} C${(from + to) / 2} ${height / 2} ${(from + to) / 2} ${y} ${to} ${y}`;
  const parts = [
    column(sources, 0, (height - heightOf(sources)) / 2, curve(centre, BOX_WIDTH)),
    column(targets, right, (height - heightOf(targets)) / 2, curve(centre + BOX_WIDTH, right)),
    box(entry.id, entry.kind, centre, height / 2, true),
  ];
  return { width: (targets.length ? right : centre) + BOX_WIDTH, height, parts };
}

function stacked(entry, sources, targets) {
  const centre = heightOf(sources) + ROW_HEIGHT / 2;
  const elbow = (y) => `M${STACK_INDENT / 2} ${centre} V${y} H${STACK_INDENT}`;
  const parts = [
    column(sources, STACK_INDENT, 0, elbow),
    column(targets, STACK_INDENT, centre + ROW_HEIGHT / 2, elbow),
    box(entry.id, entry.kind, 0, centre, true),
  ];
  return { width: STACK_INDENT + BOX_WIDTH, height: heightOf(sources) + ROW_HEIGHT + heightOf(targets), parts };
}

function picture(entry) {
  const sources = (incoming.get(entry.id) ?? []).map(({ id, relation }) => ({ id, note: `${items.get(id).kind} \u00b7 ${relation} \u2192` }));
  const targets = (outgoing.get(entry.id) ?? []).map(({ id, relation }) => ({ id, note: `\u2192 ${relation}` }));
  if (!sources.length && !targets.length) return null;
  const layOut = document.getElementById("entry").clientWidth < NARROWEST_FOR_COLUMNS ? stacked : sideBySide;
  const { width, height, parts } = layOut(entry, sources, targets);
  return drawn("svg", { width, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Neighbourhood" }, parts);
}
