// A memory's text, which Python has rendered. The MCP App's policy allows inline scripts, so the
// HTML is not trusted: it is parsed apart from the page, and only harmless parts are copied.

const TEXT_TAGS =
  /^(p|h[3-6]|[uo]l|li|pre|code|em|strong|s|a|span|div|blockquote|[bh]r|t(able|head|body|[rhd]))$/;
const TEXT_ATTRIBUTES = {
  class: /^(memory|outside|reference|image|comment|table|left|center|right)$/,
  id: /^text-/,
  href: /^(#|https?:\/\/|mailto:)/i,
  dir: /^auto$/,
  start: /^\d+$/,
  title: /./,
};
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };

function elementsOf(rendered) {
  const { body } = new DOMParser().parseFromString(`<body>${rendered}`, "text/html");
  return [...body.childNodes].map(harmlessCopy);
}

function harmlessCopy(original) {
  if (!TEXT_TAGS.test(original.localName)) return original.textContent;
  const kept = [...original.attributes].filter(
    ({ name, value }) => Object.hasOwn(TEXT_ATTRIBUTES, name) && TEXT_ATTRIBUTES[name].test(value),
  );
  const attributes = Object.fromEntries(kept.map(({ name, value }) => [name, value]));
  if (attributes.class === "outside") {
    Object.assign(attributes, { target: "_blank", rel: "noopener noreferrer" });
  }
  return html(original.localName, attributes, [...original.childNodes].map(harmlessCopy));
}

/** The words of a reading, to search in. Parsing thousands of texts would take seconds. */
function wordsOf({ html: rendered, properties }) {
  return [rendered, ...properties.map(([, value]) => value)]
    .join(" ")
    .replace(/<[^>]*>/g, "")
    .replace(/&(amp|lt|gt|quot|#x27);/g, (_, name) => ENTITIES[name])
    .replace(/\s+/g, " ");
}
