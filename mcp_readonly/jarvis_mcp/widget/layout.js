// Where everything goes. The graph is cut into parts, dagre sets each in layers, premises first,
// and the parts are packed to suit the shape of the frame.

// The size of a card, the gap between layers, and whether they run down the page or across it.
const FORMS = [
  { width: 208, height: 62, gap: 84 },
  { width: 208, height: 62, gap: 56, downward: true },
  { width: 128, height: 82, gap: 40, compact: true },
  { width: 128, height: 82, gap: 56, compact: true, downward: true },
];
const GAP = { card: 20, fan: 32 };
const WEIGHTS = { retires: 4, stale: 4, premise: 2 };
// Up to `whole` nodes, all that is connected stays together. Past that, one set of layers would be
// a tall, thin strip, so a part stops growing at `nodes`, except to take in a `twig`.
const PART = { whole: 50, nodes: 18, nodesInTrouble: 45, twig: 2, crossLinks: 60 };

/** Returns `{width, height, form, places: node → centre, routes: link → points between}`. */
function layOut(nodes, links, frame) {
  const parts = partsOf(nodes, links);
  // The first form reads best. Another has to show the graph a good deal larger.
  return FORMS.slice(1).reduce(
    (best, form) => {
      const scale = scaleToFit(best, frame);
      if (scale > 0.7 || nodes.length > PART.whole) return best;
      const other = packed(parts, frame, form);
      return scaleToFit(other, frame) > 1.25 * scale ? other : best;
    },
    packed(parts, frame, FORMS[0]),
  );
}

const scaleToFit = (box, frame) => Math.min(frame.width / box.width, frame.height / box.height);

/** Each part has the links that shape it. The others are drawn wherever their ends fall. */
function partsOf(nodes, links) {
  const partOf = new Map(nodes.map((node) => [node, { nodes: [node], links: [], crossLinks: 0 }]));
  const grave = ({ role }) => role === "retires" || role === "stale";
  // From the leaves inwards, so that a branch is complete before it asks to join the trunk.
  const busyness = ({ from, to }) => from.edges.length + to.edges.length;
  const lateness = (link) => (grave(link) ? 0 : link.role === "mention" ? 2 : 1);
  const ordered = links.toSorted((a, b) => lateness(a) - lateness(b) || busyness(a) - busyness(b));

  for (const link of ordered) {
    const [kept, joined] = [partOf.get(link.to), partOf.get(link.from)];
    if (kept === joined) {
      // Mentions would make a knot of the layers, and too many links make dagre slow.
      if (link.role !== "mention" && kept.crossLinks++ < PART.crossLinks) kept.links.push(link);
      continue;
    }
    const sizes = [kept.nodes.length, joined.nodes.length];
    const fits = sizes[0] + sizes[1] <= (grave(link) ? PART.nodesInTrouble : PART.nodes);
    const inChain = link.from.edges.length === 2 && link.to.edges.length === 2;
    if (fits || nodes.length <= PART.whole || (Math.min(...sizes) <= PART.twig && !inChain)) {
      kept.nodes.push(...joined.nodes);
      kept.links.push(...joined.links, link);
      kept.crossLinks += joined.crossLinks;
      for (const node of joined.nodes) partOf.set(node, kept);
    }
  }
  return [...new Set(partOf.values())];
}

/** Works with x along the layers and y across them, and turns the result if they run down. */
function layered({ nodes, links }, form) {
  const turned = ({ x, y }) => (form.downward ? { x: y, y: x } : { x, y });
  const card = turned({ x: form.width, y: form.height });
  const sheet = new dagre.graphlib.Graph();
  sheet.setGraph({ rankdir: "LR", nodesep: GAP.card, edgesep: 8, ranksep: form.gap });

  const fans = fansOf(links, form.downward);
  const fanned = new Set(fans.flatMap(({ columns }) => columns.flat()));
  const leaves = new Set(fans.flatMap(({ columns, leaf }) => columns.flat().map((l) => l[leaf])));
  const keys = new Map(nodes.filter((node) => !leaves.has(node)).map((node, i) => [node, `n${i}`]));
  const plain = links.filter((link) => !fanned.has(link));
  const ends = ({ from, to }) => [keys.get(to), keys.get(from)];
  for (const key of keys.values()) sheet.setNode(key, { width: card.x, height: card.y });
  for (const link of plain) sheet.setEdge(...ends(link), { weight: WEIGHTS[link.role] ?? 1 });

  // To dagre, a fan is a chain of tall nodes, one for each of its columns.
  const pitch = card.y + GAP.fan;
  fans.forEach(({ hub, leaf, columns }, fan) => {
    columns.reduce((nearer, _, index) => {
      const key = `f${fan}.${index}`;
      sheet.setNode(key, { width: card.x, height: columns[0].length * pitch - GAP.fan });
      sheet.setEdge(...(leaf === "from" ? [nearer, key] : [key, nearer]), { weight: 8 });
      return key;
    }, keys.get(hub));
  });
  dagre.layout(sheet);

  const places = [...keys].map(([node, key]) => [node, turned(sheet.node(key))]);
  // dagre gives a point in every layer and in every gap. Those in the layers avoid the cards.
  const between = ({ points }) =>
    points
      .slice(1, -1)
      .filter((_, index) => index % 2)
      .reverse();
  const routes = plain.map((link) => [link, between(sheet.edge(...ends(link))).map(turned)]);
  fans.forEach(({ leaf, columns }, fan) => {
    const seat = (index, row, below = 0) => {
      const { x, y, height } = sheet.node(`f${fan}.${index}`);
      return turned({ x, y: y - (height - card.y) / 2 + row * pitch + below });
    };
    columns.forEach((column, index) =>
      column.forEach((link, row) => {
        // The links of one row share the gutter beside it.
        const gutter = columns.slice(0, index).map((_, i) => seat(i, row, card.y / 2 + 11));
        places.push([link[leaf], seat(index, row)]);
        routes.push([link, leaf === "from" ? gutter.reverse() : gutter]);
      }),
    );
  });
  const size = turned({ x: sheet.graph().width, y: sheet.graph().height });
  return { width: size.x, height: size.y, places, routes };
}

/** Where a hub has more leaves than read well in one layer, their links, dealt into columns. */
function fansOf(links, downward) {
  const ends = Map.groupBy(
    links.flatMap(({ from, to }) => [from, to]),
    (node) => node,
  );
  return [
    ["from", "to"],
    ["to", "from"],
  ].flatMap(([leaf, other]) => {
    const twigs = links.filter((link) => ends.get(link[leaf]).length === 1);
    return [...Map.groupBy(twigs, (link) => link[other])].flatMap(([hub, fan]) => {
      const most = downward ? 2 : Math.max(7, Math.sqrt(fan.length * 2));
      const rows = Math.ceil(fan.length / Math.ceil(fan.length / most));
      const columns = [...Map.groupBy(fan, (_, index) => Math.floor(index / rows)).values()];
      return columns.length > 1 ? [{ hub, leaf, columns }] : [];
    });
  });
}

/** Tries several widths, and keeps the packing that the frame can show largest. */
function packed(parts, frame, form) {
  const pitch = form.width + (form.downward ? GAP.card : form.gap);
  const boxes = parts
    .map((part) => layered(part, form))
    .sort((a, b) => b.height - a.height || b.width - a.width);
  const span = ({ width }) => Math.ceil((width + GAP.card) / pitch);
  const fewest = Math.max(...boxes.map(span));
  const best = Array.from({ length: 20 }, (_, more) =>
    stacked(boxes, span, fewest + more, pitch),
  ).reduce((a, b) => (scaleToFit(b, frame) > scaleToFit(a, frame) ? b : a));

  const [places, routes] = [new Map(), new Map()];
  boxes.forEach((box, index) => {
    const corner = best.corners[index];
    const shifted = ({ x, y }) => ({ x: x + corner.x, y: y + corner.y });
    for (const [node, centre] of box.places) places.set(node, shifted(centre));
    for (const [link, points] of box.routes) routes.set(link, points.map(shifted));
  });
  return { width: best.width, height: best.height, form, places, routes };
}

/** Puts each box, in turn, as high as it can go on a grid of this many columns. */
function stacked(boxes, span, columns, pitch) {
  const floors = Array(columns).fill(0);
  const corners = boxes.map((box) => {
    const tops = floors
      .slice(span(box) - 1)
      .map((_, first) => Math.max(...floors.slice(first, first + span(box))));
    const y = Math.min(...tops);
    const first = tops.indexOf(y);
    const margin = GAP.card * (box.places.length > 2 ? 3 : 1);
    floors.fill(y + box.height + margin, first, first + span(box));
    return { x: first * pitch, y };
  });
  const extent = (axis, side) => Math.max(...boxes.map((box, i) => corners[i][axis] + box[side]));
  return { corners, width: extent("x", "width"), height: extent("y", "height") };
}
