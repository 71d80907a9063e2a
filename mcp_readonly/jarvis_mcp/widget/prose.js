// A memory's body, set for reading: headings, lists, code and emphasis. Everything else stays as
// it was typed, HTML included, and a link is never live.

const BLOCKS = [
  [/^ {0,3}(`{3,9}|~{3,9}).*\n([^]*?)(?:^ {0,3}\1.*$|(?![^]))/my, (m) => html("pre", {}, m[2])],
  [/^\|.*(?:\n\|.*)*/my, (m) => html("pre", {}, m[0])],
  [/^#{1,6} +(.*)/my, (m) => html("h4", { dir: "auto" }, inline(m[1]))],
  [/^( *)([-*+]|\d{1,3}[.)]) +(.*(?:\n +(?![-*+] |\d{1,3}[.)] |```)\S.*)*)/my, listItem],
  [/^.*\S.*(?:\n(?! *(?:[-*+] |\d{1,3}[.)] |#|\||```|~~~)).*\S.*)*/my, paragraph],
  [/^.*\n?/my, () => null],
];
const SPANS = /`([^`\n]+)`|\*\*([^*\n]+)\*\*|\[\[([^[\]\n]+)\]\]|!?\[([^[\]\n]+)\]\(([^()\s]+)\)/g;

function prose(markdown, title) {
  const text = markdown.replace(/\r\n?|[\u2028\u2029]/g, "\n");
  const blocks = [];
  for (let at = 0; at < text.length; at += text[at] === "\n") {
    for (const [pattern, make] of BLOCKS) {
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      if (!match) continue;
      blocks.push(make(match));
      at = pattern.lastIndex;
      break;
    }
  }
  const [first, ...rest] = blocks.filter(Boolean);
  const repeatsTitle = first?.tagName === "H4" && first.textContent.includes(title);
  return repeatsTitle || !first ? rest : [first, ...rest];
}

function paragraph([text]) {
  return html("p", { dir: "auto" }, inline(text));
}

function listItem([, indent, marker, text]) {
  const attributes = {
    class: indent.length > 1 ? "item nested" : "item",
    "data-marker": /\d/.test(marker) ? marker : "•",
  };
  return html("p", attributes, inline(text));
}

function inline(text) {
  const spans = [];
  let at = 0;
  for (const match of text.matchAll(SPANS)) {
    const [whole, code, strong, wiki, label, address] = match;
    spans.push(text.slice(at, match.index));
    if (code) spans.push(html("code", {}, code));
    else if (strong) spans.push(html("strong", {}, strong));
    else spans.push(html("span", { class: "reference", title: address ?? wiki }, label ?? wiki));
    at = match.index + whole.length;
  }
  return [...spans, text.slice(at)];
}
