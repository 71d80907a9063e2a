// What is drawn: a part of the graph, cut to as many nodes as can be read without zooming.

const LEGIBLE = 0.7;
const CUTS = [40, 30, 24, 18, 14, 11, 8, 6];
const MOST_DRAWN = 200;

class Scene {
  /** `centre` is the node that `place.around` names. `wanted` is drawn if the part has it. */
  constructor(graph, place, { centre, wanted, frame }) {
    this.centre = centre;
    this.frame = frame;
    this.name = centre ? "around" : place.show === "trouble" ? "trouble" : "overview";
    const fill = () => this.#fill(graph, place.all, wanted);
    fill();
    // A project that is too large to read opens on what needs attention.
    const isOpening = !centre && !place.show && !place.all && !graph.root;
    if (isOpening && this.isCut && graph.trouble().size) {
      this.name = "trouble";
      fill();
    }
  }

  get isCut() {
    return this.nodes.length < Math.min(this.size, MOST_DRAWN);
  }

  #fill(graph, all, wanted) {
    const part = [...this.#partOf(graph)];
    this.size = part.length;
    const cuts = all ? [MOST_DRAWN] : CUTS;
    for (const cut of new Set(cuts.map((most) => Math.min(most, part.length)))) {
      this.nodes = part.slice(0, cut);
      if (part.indexOf(wanted) >= cut) this.nodes[cut - 1] = wanted;
      this.links = this.#linksAmong(graph, new Set(this.nodes));
      this.layout = layOut(this.nodes, this.links, this.frame);
      if (scaleToFit(this.layout, this.frame) >= LEGIBLE) return;
    }
  }

  /** The part's nodes, those that matter most first. */
  #partOf(graph) {
    if (this.centre) return graph.around(this.centre);
    const trouble = this.name === "trouble" && graph.trouble();
    return trouble.size ? trouble : graph.overview;
  }

  /** Real records mention each other so often that those lines would hide the centre's own. */
  #linksAmong(graph, drawn) {
    const isAside = ({ from, to, role }) =>
      this.centre && role === "mention" && from !== this.centre && to !== this.centre;
    return graph.links.filter(
      (link) => drawn.has(link.from) && drawn.has(link.to) && !isAside(link),
    );
  }
}
