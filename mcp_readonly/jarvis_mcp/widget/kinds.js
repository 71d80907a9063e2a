// How each kind looks. Red and amber are kept for what is retired and what is stale.

const KINDS = new Map([
  ["decision", [262, 0.17, "M8 14V9L4 5V2M8 9l4-4V2M2.2 3.8 4 2l1.8 1.8M10.2 3.8 12 2l1.8 1.8"]],
  ["rule", [150, 0.14, "M8 2 3 4v4c0 3 2 5 5 6 3-1 5-3 5-6V4zM6 8l1.5 1.5L10.2 6.5"]],
  ["assumption", [302, 0.17, "M2.5 6c2-3 3.5-1 5.5 0s3.5 1.5 5.5-1M2.5 11c2-3 3.5-1 5.5 0s3.5 1.5 5.5-1"]],
  ["boundary", [335, 0.18, "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5"]],
  ["question", [215, 0.13, "M5.2 5.5a2.8 2.8 0 1 1 4.2 2.4C8.5 8.5 8 9 8 10M8 13v.1"]],
  ["outcome", [120, 0.14, "M4 14V2.5h8.5L10.5 5.5l2 3H4"]],
  ["context", [250, 0.035, "M3 4h10M3 8h10M3 12h6"]],
  ["pointer", [245, 0.09, "M4 12l8-8M6 4h6v6"]],
  ["component", [188, 0.11, "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5 8 8l5.5-3M8 8v6"]],
  ["tool", [168, 0.05, "m3 4.5 3.5 3.5L3 11.5M8.5 12H13"]],
  ["project", [284, 0.11, "M2.5 3.5h4L8 5.5h5.5v7h-11z"]],
  ["person", [45, 0.06, "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M3 13.5c.5-4.7 9.5-4.7 10 0"]],
  ["vendor_doc", [105, 0.05, "M4 2.5h5l3 3v8H4zM9 2.5v3h3M6.2 9h3.6M6.2 11h3.6"]],
]);

/** A kind that a team added gets a hue from its name, so it is the same in every picture. */
function lookOf(kind) {
  const hash = [...kind].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 7);
  const [hue, chroma, path] = KINDS.get(kind) ?? [110 + (hash % 240), 0.13];
  return { hue, chroma, path };
}

function tinted(element, kind) {
  const { hue, chroma } = lookOf(kind);
  element.style.setProperty("--hue", hue);
  element.style.setProperty("--chroma", chroma);
  element.classList.add("tinted");
  return element;
}

function emblem(kind) {
  const { path } = lookOf(kind);
  const mark = path ? icon(path) : [...kind][0].toUpperCase();
  return tinted(html("span", { class: "emblem", "aria-hidden": true }, mark), kind);
}

/** A node's standing in a word, unless it is simply in force. */
function badge({ standing, status }) {
  if (standing === "active") return null;
  const word = standing === "stale" ? "stale" : status;
  return html("span", { class: `badge ${standing}` }, ICONS[standing] && icon(ICONS[standing]), word);
}
