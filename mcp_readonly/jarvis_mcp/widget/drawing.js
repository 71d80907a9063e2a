// The picture: cards that are real buttons, over lines in SVG.

const ARROW = 7;
// Below the first scale a card gives all its room to larger text. Below the second no text can be
// read: cards become blocks, and a few get a label.
const MIDWAY = 0.56;
const FAR = 0.3;
const LANDMARK = { width: 150, height: 22, letter: 6.2 };

class Drawing {
  cards = new Map();
  #links = new Map();
  #lit = null;
  #landmarks = new Map();

  constructor(layout, links, root) {
    this.layout = layout;
    const inReadingOrder = [...layout.places].sort(([, a], [, b]) => a.x - b.x || a.y - b.y);
    for (const [node, centre] of inReadingOrder) {
      this.cards.set(node, moveTo(card(node, node === root), centre));
    }
    // Drawn last, the links that say most lie on top.
    for (const link of [...links].reverse()) this.#links.set(link, drawnLink(link, layout));

    const weight = (node) =>
      (node === root) * 1e4 +
      (node.standing === "retired") * 5 +
      inTrouble(node) +
      node.edges.length;
    for (const node of [...this.cards.keys()].sort((a, b) => weight(b) - weight(a))) {
      const label = html("span", { class: `landmark ${node.standing}`, dir: "auto" }, node.title);
      this.#landmarks.set(node, label);
    }

    const drawn = [...this.#links.values()];
    byId("cards").replaceChildren(...this.cards.values());
    byId("links").replaceChildren(...drawn.map(({ line }) => line));
    byId("labels").replaceChildren(...drawn.map(({ label }) => label));
    byId("landmarks").replaceChildren(...this.#landmarks.values());
    const { classList, style } = byId("canvas");
    classList.toggle("busy", links.length > 14);
    classList.toggle("compact", Boolean(layout.form.compact));
    classList.toggle("cramped", layout.form.gap < 50);
    style.setProperty("--card-width", `${layout.form.width}px`);
    style.setProperty("--card-height", `${layout.form.height}px`);
    this.makeTabStop(this.cards.has(root) ? root : inReadingOrder[0][0]);
  }

  nodeAt(element) {
    return [...this.cards].find(([, drawn]) => drawn.contains(element))?.[0];
  }

  /** The graph is one stop for Tab; the arrow keys move within it. */
  makeTabStop(stop) {
    for (const [node, drawn] of this.cards) drawn.tabIndex = node === stop ? 0 : -1;
  }

  /** The nearest node in a direction, preferring one in line and one that is linked. */
  nextFrom(node, [dx, dy]) {
    const here = this.layout.places.get(node);
    let [best, least] = [null, Infinity];
    for (const [other, { x, y }] of this.layout.places) {
      const ahead = (x - here.x) * dx + (y - here.y) * dy;
      const aside = Math.abs((x - here.x) * dy + (y - here.y) * dx);
      const linked = node.edges.some(({ from, to }) => from === other || to === other);
      const cost = (ahead + 2 * aside) * (linked && dx ? 0.5 : 1);
      if (ahead > 1 && cost < least) [best, least] = [other, cost];
    }
    return best;
  }

  /** Fades all but the nodes in `lit`, if there is such a set, and names the links of `focus`. */
  emphasise({ lit, focus, selected }) {
    this.#lit = lit;
    const faded = (node) => Boolean(lit) && !lit.has(node);
    for (const [node, drawn] of this.cards) {
      drawn.classList.toggle("faded", faded(node));
      drawn.setAttribute("aria-expanded", node === selected);
    }
    for (const [{ from, to }, { line, label }] of this.#links) {
      for (const element of [line, label]) {
        element.classList.toggle("faded", faded(from) || faded(to));
        element.classList.toggle("near", from === focus || to === focus);
      }
    }
  }

  /** From afar, labels the nodes that there is room for, the weightiest first, as a map does. */
  suitScale({ x, y, scale }, focus) {
    byId("canvas").classList.toggle("midway", scale >= FAR && scale < MIDWAY);
    byId("canvas").classList.toggle("far", scale < FAR);
    if (scale >= FAR) return;
    const taken = [];
    const { clientWidth: frameWidth, clientHeight: frameHeight } = byId("canvas");
    for (const node of new Set([focus, ...this.#landmarks.keys()])) {
      const label = this.#landmarks.get(node);
      if (!label) continue;
      const centre = this.layout.places.get(node);
      const most = node === focus ? 2 * LANDMARK.width : LANDMARK.width;
      const width = Math.min(most, node.title.length * LANDMARK.letter + 14);
      const spot = { x: x + centre.x * scale, y: y + centre.y * scale, width };
      const inFrame = spot.x > 0 && spot.x < frameWidth && spot.y > 0 && spot.y < frameHeight;
      spot.x = Math.max(width / 2, Math.min(frameWidth - width / 2, spot.x));
      const crowded = taken.some(
        (other) =>
          Math.abs(other.x - spot.x) < (other.width + width) / 2 + 12 &&
          Math.abs(other.y - spot.y) < LANDMARK.height * 2,
      );
      const wanted = node === focus || (this.#lit?.has(node) ?? taken.length < 14);
      label.hidden = crowded || !wanted || !inFrame;
      if (label.hidden) continue;
      label.style.maxWidth = `${most}px`;
      moveTo(label, { x: spot.x, y: spot.y - (this.layout.form.height / 2) * scale });
      taken.push(spot);
    }
  }
}

function card(node, isRoot) {
  const sort = [node.tier === "hard" && "hard", spaced(node.kind)].filter(Boolean).join(" ");
  const words = [node.title, sort, node.standing === "stale" ? "stale" : node.status];
  const drawn = html(
    "button",
    { class: `card ${node.standing}${isRoot ? " root" : ""}`, "aria-label": words.join(", ") },
    emblem(node.kind),
    html("span", { class: "name", dir: "auto" }, node.title),
    badge(node) ?? (node.tier === "hard" && html("span", { class: "badge hard" }, "hard")),
  );
  return tinted(drawn, node.kind);
}

/** A link leaves and meets cards squarely, and runs straight while it passes through a layer. */
function drawnLink(link, { places, routes, form }) {
  // Worked out along and across the layers, then turned if they run down the page.
  const turned = ({ x, y }) => (form.downward ? { x: y, y: x } : { x, y });
  const at = (x, y) => Object.values(turned({ x, y })).join(",");
  const half = (form.downward ? form.height : form.width) / 2;
  const [from, to] = [turned(places.get(link.from)), turned(places.get(link.to))];
  const leaving = Math.sign(Math.round(to.x - from.x)) || 1;
  const sameLayer = Math.abs(to.x - from.x) < 1;
  const arriving = sameLayer ? -1 : leaving;
  // What retires a node meets it apart from what rests on it.
  const offset = link.role === "retires" ? Math.sign(Math.round(from.y - to.y)) * 16 : 0;
  const start = { x: from.x + leaving * (half + 1), y: from.y };
  const tip = { x: to.x - arriving * (half + 2), y: to.y + offset };

  let here = start;
  let middle = null;
  const curveTo = (x, y) => {
    const bend = sameLayer ? x + form.gap * 0.55 : (here.x + x) / 2;
    middle ??= { x: (here.x + x + 6 * bend) / 8, y: (here.y + y) / 2 };
    return `C${at(bend, here.y)} ${at(bend, y)} ${at(x, y)}`;
  };
  let path = `M${at(start.x, start.y)}`;
  for (const { x, y } of (routes.get(link) ?? []).map(turned)) {
    path += `${curveTo(x - leaving * half, y)}L${at(x + leaving * half, y)}`;
    here = { x: x + leaving * half, y };
  }
  path += curveTo(tip.x - arriving * ARROW, tip.y);

  const head = ({ x, y }, way) =>
    `M${at(x, y)}L${at(x - way * (ARROW + 1), y - 4)}L${at(x - way * (ARROW + 1), y + 4)}z`;
  const heads = head(tip, arriving) + (link.mutual ? head(start, -leaving) : "");
  const loose = routes.has(link) ? "" : " loose";
  const line = svg(
    "g",
    { class: `link ${link.role}${loose}` },
    svg("path", { class: "stroke", d: path }),
    svg("path", { class: "head", d: heads }),
  );
  const label = html("span", { class: `label ${link.role}${loose}` }, spaced(link.relation));
  return { line, label: moveTo(label, turned(middle)) };
}
