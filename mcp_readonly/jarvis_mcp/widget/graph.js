// The nodes and edges in hand, and what they mean for the picture.

const RETIRED = ["superseded", "reversed", "rejected"];
// The roles of a link, from the one that says most.
const ROLES = ["retires", "stale", "conflict", "premise", "other", "mention"];

/** The MCP tools wrap what authors wrote, for the model's sake. A person needs only the text. */
function unwrapped(text) {
  const wrapped = /^<untrusted-content>\n?([^]*?)\n?<\/untrusted-content>$/;
  return String(text ?? "").replace(wrapped, "$1");
}

function standingOf({ status, stale }) {
  if (RETIRED.includes(status)) return "retired";
  return stale ? "stale" : status === "proposed" ? "proposed" : "active";
}

const inTrouble = ({ standing }) => standing === "retired" || standing === "stale";

/** The spine gives an id as a number and the MCP tools as "id:12", which is also a target. */
const idFrom = (id) => (typeof id === "number" ? `id:${id}` : id);

function nodeFrom(card) {
  const place = unwrapped(card.path ?? card.name);
  return {
    ...card,
    id: idFrom(card.id),
    place,
    title: unwrapped(card.title) || place,
    description: unwrapped(card.description),
    warning: unwrapped(card.warning),
    standing: standingOf(card),
  };
}

class Graph {
  nodes = new Map();
  #edges = new Map();
  #hasOthers;
  #truncated;

  /** From a result of `graph`, or of `graph_view`, which has the nodes that were left out too. */
  constructor(result) {
    this.#add(result);
    /** The nodes that were asked for, those that matter most first. */
    this.overview = new Set(this.nodes.values());
    this.root = this.nodes.get(idFrom(result.root));
    this.project = result.site?.project ?? (this.root ?? result.nodes[0])?.project;
    this.#truncated = Boolean(result.truncated);
    this.#hasOthers = Boolean(result.others);
    /** Whether a server would know of no further links. */
    this.isWhole = this.#hasOthers || !(this.root || this.#truncated);
    if (result.others) this.#add({ nodes: result.others, edges: result.other_edges });
  }

  /** Whether the spine left nodes out of the scene of this name. */
  leavesOut(name) {
    if (!this.#truncated || name === "overview") return this.#truncated;
    // The spine lists what is retired or stale first, so a sound node at the end means it has all.
    return !this.#hasOthers && inTrouble([...this.overview].at(-1));
  }

  /** The node that "id:12" or "@project/path" names. Two sources may have the same path. */
  named(target, linkedFrom) {
    const linked = linkedFrom?.edges.flatMap(({ from, to }) => [from, to]) ?? [];
    const isMeant = ({ project, place }) => `@${project}/${place}` === target;
    return this.nodes.get(target) ?? [...linked, ...this.nodes.values()].find(isMeant);
  }

  /** Takes in the graph around one node, and returns that node. */
  addNeighbours(result) {
    this.#add(result);
    const neighbours = result.truncated ? "some" : "all";
    return Object.assign(this.nodes.get(idFrom(result.root)), { neighbours });
  }

  #add({ nodes, edges }) {
    if (!Array.isArray(nodes) || !Array.isArray(edges)) {
      throw new Error("This result has no nodes and edges. Call the graph tool again.");
    }
    for (const node of nodes.map(nodeFrom)) {
      const known = this.nodes.get(node.id) ?? {};
      node.description ||= known.description ?? ""; // a large result has none
      this.nodes.set(node.id, Object.assign(known, node));
    }
    for (const edge of edges) {
      const [from, to] = [edge.from, edge.to].map((id) => this.nodes.get(idFrom(id)));
      const key = JSON.stringify([edge.from, edge.to, edge.relation]);
      if (from && to && from !== to) this.#edges.set(key, { ...edge, from, to });
    }
    this.#connect();
  }

  /** The shortest chain of edges from a stale node to a retired one, if it is in the picture. */
  causeOf(stale) {
    const chains = new Map([[stale, []]]);
    for (const [node, chain] of chains) {
      if (node.standing === "retired") return chain;
      for (const edge of node.edges) {
        if (edge.role === "stale" && !chains.has(edge.to)) chains.set(edge.to, [...chain, edge]);
      }
    }
    return [];
  }

  /** A node with its neighbours, all that it rests on and all that rests on it. */
  lineageOf(node) {
    const premises = reach(node, (edge) => edge.carries_premise && edge.to);
    const successors = [...premises].flatMap((premise) => [...successorsOf(premise)]);
    return new Set([
      ...node.edges.flatMap(({ from, to }) => [from, to]),
      ...reach(node, (edge) => edge.carries_premise && edge.from),
      ...successors,
    ]);
  }

  /** A node, then why it is stale or what replaced it, then its neighbours, the closest first. */
  around(node) {
    const cause = node.standing === "stale" ? this.causeOf(node).map(({ to }) => to) : [];
    const other = ({ from, to }) => (from === node ? to : from);
    const closeness = (edge) => 2 * ROLES.indexOf(edge.role) + (edge.to === node);
    const edges = node.edges.toSorted((a, b) => closeness(a) - closeness(b));
    return new Set([node, ...cause, ...successorsOf(cause.at(-1) ?? node), ...edges.map(other)]);
  }

  /** Each retired node with what replaced it and what it made stale. The gravest come first. */
  trouble() {
    const troubled = [...this.nodes.values()].filter(inTrouble);
    const stories = troubled
      .filter(({ standing }) => standing === "retired")
      .map((node) => [successorsOf(node), reach(node, (edge) => edge.role === "stale" && edge.from)])
      .sort((a, b) => b[1].size - a[1].size || (b[0].size > 1) - (a[0].size > 1));
    return new Set([...stories.flat().flatMap((nodes) => [...nodes]), ...troubled]);
  }

  #connect() {
    const edges = [...this.#edges.values()];
    for (const node of this.nodes.values()) node.edges = [];
    for (const edge of edges) for (const end of [edge.from, edge.to]) end.edges.push(edge);
    for (const edge of edges) edge.role = roleOf(edge);

    // One line between two nodes, drawn as the edge that says most.
    const links = new Map();
    for (const edge of edges.sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role))) {
      const pair = JSON.stringify([edge.from.id, edge.to.id].sort());
      const link = links.get(pair);
      if (!link) links.set(pair, { ...edge });
      else if (link.role === edge.role && link.from === edge.to) link.mutual = true;
    }
    this.links = [...links.values()];
  }
}

/** `start` and all that `step`, which maps an edge to one of its ends or to nothing, leads to. */
function reach(start, step) {
  const reached = new Set([start]);
  for (const node of reached) for (const edge of node.edges) reached.add(step(edge) || node);
  return reached;
}

function retires({ retires_as, from, to }) {
  const inForce = from.status !== "proposed" && from.status !== "rejected";
  return Boolean(retires_as) && inForce && to.standing === "retired";
}

const successorsOf = (node) => reach(node, (edge) => retires(edge) && edge.from);

function roleOf(edge) {
  const { from, to, relation } = edge;
  if (retires(edge)) return "retires";
  if (edge.carries_premise) {
    // As in the database, a successor is not stale for resting on what it replaced.
    const spreads = from.standing === "stale" && inTrouble(to) && !successorsOf(to).has(from);
    return spreads ? "stale" : "premise";
  }
  return relation === "contradicts" ? "conflict" : relation === "mentions" ? "mention" : "other";
}
