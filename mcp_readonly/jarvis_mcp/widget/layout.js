// Where everything goes. dagre sets each connected part in layers, premises first; the parts are
// then packed to suit the shape of the frame.

const CARD = { width: 212, height: 62 };
const GAP = { card: 18, layer: 84, part: 40 };
const WEIGHTS = { retires: 4, stale: 4, premise: 2 };

/** Returns `{width, height, downward, places: node → centre, routes: link → points between}`. */
function layOut(nodes, links, frame) {
  const parts = connectedParts(nodes, links);
  const across = packed(parts, frame, false);
  // Layers that run down the page suit only a small graph in a narrow frame.
  if (nodes.length > 30 || scaleToFit(across, frame) > 0.75) return across;
  const down = packed(parts, frame, true);
  return scaleToFit(down, frame) > 1.2 * scaleToFit(across, frame) ? down : across;
}

const scaleToFit = (box, frame) => Math.min(frame.width / box.width, frame.height / box.height);

/**
 * Each part has the links that shape it. Past a budget, and for mentions, that is only a link that
 * attaches something: the rest would make a knot, and dagre slow.
 */
function connectedParts(nodes, links) {
  const partOf = new Map(nodes.map((node) => [node, { nodes: [node], links: [] }]));
  let spare = nodes.length > 60 ? 30 : 60;
  for (const link of links) {
    const [kept, joined] = [partOf.get(link.to), partOf.get(link.from)];
    if (kept !== joined) {
      kept.nodes.push(...joined.nodes);
      kept.links.push(...joined.links, link);
      for (const node of joined.nodes) partOf.set(node, kept);
    } else if (link.role !== "mention" && spare-- > 0) {
      kept.links.push(link);
    }
  }
  return [...new Set(partOf.values())].sort((a, b) => b.nodes.length - a.nodes.length);
}

function layered({ nodes, links }, downward) {
  if (nodes.length === 1) {
    const centre = { x: CARD.width / 2, y: CARD.height / 2 };
    return { ...CARD, places: [[nodes[0], centre]], routes: [] };
  }
  const sheet = new dagre.graphlib.Graph().setGraph({
    rankdir: downward ? "TB" : "LR",
    nodesep: GAP.card,
    edgesep: 6,
    ranksep: downward ? GAP.layer * 0.65 : GAP.layer,
  });
  const keys = new Map(nodes.map((node, index) => [node, `n${index}`]));
  const ends = ({ from, to }) => [keys.get(to), keys.get(from)];
  const lengths = staggered(links, downward ? 2 : Math.max(7, Math.sqrt(nodes.length * 1.5)));
  for (const key of keys.values()) sheet.setNode(key, { ...CARD });
  for (const link of links) {
    sheet.setEdge(...ends(link), { weight: WEIGHTS[link.role] ?? 1, minlen: lengths.get(link) ?? 1 });
  }
  dagre.layout(sheet);

  // dagre gives a point in every layer and in every gap. Those in the layers avoid the cards.
  const between = ({ points }) => points.slice(1, -1).filter((_, index) => index % 2).reverse();
  const { width, height } = sheet.graph();
  return {
    width,
    height,
    places: nodes.map((node) => [node, sheet.node(keys.get(node))]),
    routes: links.map((link) => [link, between(sheet.edge(...ends(link)))]),
  };
}

/** Spreads the leaves of a hub over several layers, as Graphviz's `unflatten` does. */
function staggered(links, mostInLayer) {
  const degrees = new Map();
  for (const end of links.flatMap(({ from, to }) => [from, to])) {
    degrees.set(end, (degrees.get(end) ?? 0) + 1);
  }
  const lengths = new Map();
  for (const [leaf, hub] of [["from", "to"], ["to", "from"]]) {
    const twigs = links.filter((link) => degrees.get(link[leaf]) === 1);
    for (const fan of grouped(twigs, (link) => link[hub]).values()) {
      const layers = Math.ceil(fan.length / Math.max(mostInLayer, Math.sqrt(fan.length * 3)));
      fan.forEach((link, index) => lengths.set(link, 1 + (index % layers)));
    }
  }
  return lengths;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/** Tries several widths, and keeps the packing that the frame can show largest. */
function packed(parts, frame, downward) {
  const boxes = parts.map((part) => layered(part, downward));
  const widest = Math.max(...boxes.map((box) => box.width));
  const tries = Array.from({ length: 16 }, (_, extra) =>
    shelved(boxes, widest + extra * (CARD.width + GAP.part)));
  const best = tries.reduce((a, b) => (scaleToFit(b, frame) > scaleToFit(a, frame) ? b : a));

  const [places, routes] = [new Map(), new Map()];
  boxes.forEach((box, index) => {
    const corner = best.corners[index];
    const shifted = ({ x, y }) => ({ x: x + corner.x, y: y + corner.y });
    for (const [node, centre] of box.places) places.set(node, shifted(centre));
    for (const [link, points] of box.routes) routes.set(link, points.map(shifted));
  });
  return { width: best.width, height: best.height, downward, places, routes };
}

/** Drops each box, in turn, at the highest place where it fits within `limit`. */
function shelved(boxes, limit) {
  const taken = [];
  const lefts = new Set([0]);
  const corners = boxes.map(({ width, height, places }) => {
    const topAt = (x) =>
      taken.reduce((y, box) =>
        (box.left < x + width + GAP.part && x < box.right ? Math.max(y, box.bottom) : y), 0);
    const [corner] = [...lefts]
      .filter((x) => x + width <= limit)
      .map((x) => ({ x, y: topAt(x) }))
      .sort((a, b) => a.y - b.y || a.x - b.x);
    const right = corner.x + width + GAP.part;
    const bottom = corner.y + height + (places.length > 1 ? GAP.part : GAP.card);
    taken.push({ left: corner.x, right, bottom });
    lefts.add(right);
    return corner;
  });
  const extent = (axis, side) => Math.max(...boxes.map((box, i) => corners[i][axis] + box[side]));
  return { corners, width: extent("x", "width"), height: extent("y", "height") };
}
