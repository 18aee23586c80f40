// Draws an entry between what points at it and what it points at.
const MAX_NEIGHBOURS = 12;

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
