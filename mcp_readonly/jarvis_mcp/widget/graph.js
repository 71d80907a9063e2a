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

class Graph {
  nodes = new Map();
  #edges = new Map();

  constructor(result) {
    this.add(result);
    this.root = this.nodes.get(result.root);
    this.project = (this.root ?? result.nodes[0])?.project;
    this.truncated = Boolean(result.truncated);
  }

  /** Takes in a result of `graph`, and returns how many of its nodes are new. */
  add({ nodes, edges }) {
    if (!Array.isArray(nodes) || !Array.isArray(edges)) {
      throw new Error("This result has no nodes and edges. Call the graph tool again.");
    }
    const before = this.nodes.size;
    for (const card of nodes) {
      const place = unwrapped(card.path ?? card.name);
      const node = Object.assign(this.nodes.get(card.id) ?? {}, card, {
        place,
        title: unwrapped(card.title) || place,
        description: unwrapped(card.description),
        warning: unwrapped(card.warning),
        standing: standingOf(card),
        edges: [],
      });
      this.nodes.set(card.id, node);
    }
    for (const edge of edges) {
      const [from, to] = [this.nodes.get(edge.from), this.nodes.get(edge.to)];
      const key = JSON.stringify([edge.from, edge.to, edge.relation]);
      if (from && to && from !== to) this.#edges.set(key, { ...edge, from, to });
    }
    this.#connect();
    return this.nodes.size - before;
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

  /** What is retired or stale, with what replaced it. */
  trouble() {
    const troubled = [...this.nodes.values()].filter(inTrouble);
    return new Set(troubled.flatMap((node) => [...successorsOf(node)]));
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
