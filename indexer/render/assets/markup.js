// Lays out a docstring's reStructuredText or Markdown. Only the elements named here are made; the text stays text.
const INLINE_MARKUP = new RegExp(
  [
    /`(?<label>[^`<]+?)\s*<(?<url>https?:\/\/[^>\s]+)>`_{0,2}/,
    /\[(?<markdownLabel>[^\]]+)\]\((?<markdownUrl>https?:\/\/[^)\s]+)\)/,
    /(?::[\w:]+: ?)?`{1,2}~?(?<code>[^`]+)`{1,2}_?/,
    /(?<![\w*])\*\*(?<bold>[^*\s][^*]*)\*\*(?![\w*])/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);
const FENCE = /^\s*```/;
const CODE_DIRECTIVE = /^\s*\.\. (?:code|code-block|math|sourcecode)::/;
const DIRECTIVE = /^\.\. ([\w-]+)::\s*/;
const SECTION_TITLE = /^[A-Z][\w ]{0,24}::?$/;
const UNDERLINE = /^\s*(?:-{3,}|={3,})$/;
const LIST_ITEM = /^(?:[-*+] |\d+\. |:\w[^:`]*: |[\w*]+ ?(?:\(.*\))?:(?: |$))/;

const indentationOf = (line) => line.length - line.trimStart().length;

// Returns the nodes of one paragraph: code, links and bold text among plain text.
function inlineMarkup(text) {
  const nodes = [];
  let end = 0;
  for (const match of text.matchAll(INLINE_MARKUP)) {
    const { label, url, markdownLabel, markdownUrl, code, bold } = match.groups;
    nodes.push(text.slice(end, match.index));
    if (code) nodes.push(element("code", {}, code));
    else if (bold) nodes.push(element("b", {}, bold));
    else nodes.push(element("a", { href: url ?? markdownUrl, rel: "noreferrer" }, label ?? markdownLabel));
    end = match.index + match[0].length;
  }
  return [...nodes, text.slice(end)];
}

// Takes lines off the front of `lines` for as long as they pass a test.
function takeWhile(lines, test) {
  const taken = [];
  while (lines.length && test(lines[0])) taken.push(lines.shift());
  return taken;
}

function codeBlock(lines) {
  const margin = Math.min(...lines.filter((line) => line.trim()).map(indentationOf));
  const text = lines.map((line) => line.slice(margin)).join("\n");
  return text.trim() && element("pre", {}, text.replace(/^\n+|\n+$/g, ""));
}

const takeIndented = (lines, above) => takeWhile(lines, (line) => !line.trim() || indentationOf(line) > indentationOf(above));

// A paragraph or a list's item goes on until a blank line, the next item, or something that is no prose.
function takeContinuation(lines, first) {
  return takeWhile(lines, (line) => {
    const text = line.trim();
    const isOtherBlock = FENCE.test(line) || DIRECTIVE.test(text) || text.startsWith(">>>") || UNDERLINE.test(lines[1] ?? "");
    const isNextItem = /^[-*+] /.test(text) || (LIST_ITEM.test(text) && indentationOf(line) <= indentationOf(first));
    return text && !isOtherBlock && !isNextItem && indentationOf(line) >= indentationOf(first);
  });
}

// Takes the next block off the front of `lines`, and returns its nodes.
function takeBlock(lines) {
  const first = lines.shift();
  const text = first.trim();
  if (!text) return null;
  if (FENCE.test(first)) {
    const code = takeWhile(lines, (line) => !FENCE.test(line));
    lines.shift();
    return codeBlock(code);
  }
  if (CODE_DIRECTIVE.test(first)) {
    const formula = text.startsWith(".. math::") && text.replace(DIRECTIVE, "");
    return [formula && codeBlock([formula]), codeBlock(takeIndented(lines, first))];
  }
  if (text.startsWith(">>>")) return codeBlock([first, ...takeWhile(lines, (line) => line.trim())]);
  if (UNDERLINE.test(lines[0] ?? "")) {
    lines.shift();
    return element("p", {}, element("b", {}, text));
  }
  if (SECTION_TITLE.test(text)) {
    const title = element("p", {}, element("b", {}, text.replace(/:+$/, "")));
    return [title, text.endsWith("::") && codeBlock(takeIndented(lines, first))];
  }

  const paragraph = [text, ...takeContinuation(lines, first).map((line) => line.trim())].join(" ");
  const directive = paragraph.match(DIRECTIVE)?.[1];
  const prose = paragraph.replace(DIRECTIVE, "").replace(/::$/, ":").replace(/^[-*+] /, "\u2022 ");
  const style = `margin-left: ${Math.min(indentationOf(first), 12) / 4}rem`;
  return [
    element("p", { style }, directive && element("b", {}, `${directive}: `), inlineMarkup(prose)),
    paragraph.endsWith("::") && !directive && codeBlock(takeIndented(lines, first)),
  ];
}

function docstringView(text) {
  const lines = text.split("\n");
  const blocks = [];
  while (lines.length) blocks.push(takeBlock(lines));
  return element("div", { class: "doc" }, blocks);
}
