// Making elements. Strings become text nodes, never markup.

const byId = (id) => document.getElementById(id);

/** `attributes` that start with "on" are listeners. Children that are empty are left out. */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

function moveTo(element, { x, y }) {
  element.style.translate = `${x}px ${y}px`;
  return element;
}

/** A line drawing on a grid of 16 by 16. */
function icon(path) {
  const attributes = { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true };
  return svg("svg", attributes, svg("path", { d: path }));
}

const ICONS = {
  "zoom-in": "M8 3.5v9M3.5 8h9",
  "zoom-out": "M3.5 8h9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  fullscreen: "M9.5 2.5h4v4M13.5 2.5 9 7M6.5 13.5h-4v-4M2.5 13.5 7 9",
  back: "M13 8H3.5M7.5 3.5 3 8l4.5 4.5",
  home: "M2.5 7.5 8 2.5l5.5 5M4 6.5v7h8v-7",
  close: "m4 4 8 8M12 4l-8 8",
  stale: "M8 2.5 14 13H2zM8 6.8v2.4M8 11.1v.1",
  retired: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M4.2 4.2l7.6 7.6",
};

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const spaced = (term) => term.replaceAll("_", " ");
