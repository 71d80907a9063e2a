// What the person is looking at, and what their clicks and keys do to it.

const READABLE = 0.8;
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class View {
  source = pageItself;
  /** Opens a link to another site, where the browser will not. */
  openOutside = null;
  viewport = new Viewport(() => this.#drawing?.suitScale(this.viewport, this.#focus));
  #graph;
  #place = {};
  #scene;
  #drawing;
  #selected;
  #hovered;
  #kind;
  #turn = 0;
  #noticeTimer;
  #trail;
  #finder = new Finder({
    graph: () => this.#graph,
    source: () => this.source,
    open: (node) => this.#open({ node }).then(() => byId("reader").querySelector("h2")?.focus()),
    changed: () => this.#emphasise(),
  });

  constructor({ inFrame }) {
    this.#trail = new Trail(inFrame, (place) => this.#graph && this.#return(place));
    for (const button of [...byId("controls").children, byId("back")]) {
      button.append(icon(ICONS[button.id]));
    }
    const on = (id, name, listener) => byId(id).addEventListener(name, listener);
    const nodeOf = ({ target }) => this.#drawing?.nodeAt(target);
    on("zoom-in", "click", () => this.viewport.zoom(1.4));
    on("zoom-out", "click", () => this.viewport.zoom(1 / 1.4));
    on("fit", "click", () => this.viewport.fit());
    on("trouble", "click", () => {
      this.#go({ show: this.#scene.name === "trouble" ? "overview" : "trouble" });
    });
    on("overview", "click", () => this.#go({ show: "overview" }));
    on("all", "click", () => {
      this.#go({ show: this.#scene.name, around: this.#scene.centre?.id, all: "yes" });
    });
    on("reader", "click", (event) => this.#followLink(event));
    this.#listenForClicks(nodeOf);
    on("canvas", "pointerover", (event) => this.#hover(nodeOf(event)));
    on("canvas", "pointerleave", () => this.#hover(null));
    on("cards", "focusin", (event) => {
      if (event.target.matches(":focus-visible")) this.#bringIntoView(nodeOf(event));
    });
    addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#resized()).observe(document.querySelector("main"));
  }

  show(graph) {
    this.showBlank(graph.nodes.size ? "" : "Nothing here yet. Add a memory file and push it.");
    if (!graph.nodes.size) return;
    this.#graph = graph;
    this.#trail.restart();
    this.#return(this.#trail.here);
  }

  showBlank(message) {
    this.#turn++;
    this.#graph = this.#scene = this.#drawing = this.#selected = null;
    for (const id of ["cards", "links", "labels", "landmarks", "kinds", "lines", "summary"]) {
      byId(id).replaceChildren();
    }
    for (const id of ["controls", "trouble", "find", "found", "reader", "all", "overview"]) {
      byId(id).hidden = true;
    }
    byId("find").value = "";
    byId("title").textContent = "Jarvis graph";
    byId("blank").textContent = message;
  }

  /** A first click opens the reader, so a second may land on that, or on another card. */
  #listenForClicks(nodeOf) {
    let first = null;
    const isRepeat = (event) => event.detail > 1 && first;
    byId("canvas").addEventListener("click", (event) => this.#select((first = nodeOf(event))));
    addEventListener("mousedown", (event) => isRepeat(event) && event.preventDefault());
    const onClick = (event) => {
      if (!isRepeat(event)) return void (first = null);
      event.stopPropagation();
      event.preventDefault();
      if (event.detail === 2) this.#go({ around: first.id, node: first.id });
    };
    addEventListener("click", onClick, { capture: true });
  }

  #followLink(event) {
    const address = event.target.closest("a")?.getAttribute("href") ?? "";
    if (address.startsWith("#text-")) scrollToSection(address.slice(1));
    else if (address.startsWith("#") && !(event.ctrlKey || event.metaKey)) {
      this.#open(placeAt(address));
    } else if (address && this.openOutside) {
      this.openOutside(address).catch((error) => this.#notify(error.message));
    } else return;
    event.preventDefault();
  }

  get #focus() {
    return this.#hovered ?? this.#selected;
  }

  #select(node) {
    if (this.#drawing) this.#open({ node: node?.id });
  }

  /** Reads a node in the scene at hand if it is drawn there, and otherwise among its neighbours. */
  #open({ node, section }) {
    const known = node && this.#graph.named(node, this.#selected);
    const id = known?.id ?? node;
    const stays = !node || this.#drawing.cards.has(known);
    return this.#go({ ...(stays ? this.#place : { around: id }), node: id, section });
  }

  async #go(place) {
    if (await this.#arrive(place)) this.#trail.add(this.#place);
  }

  /** Goes to a place that the history or the address names. It may be gone. */
  async #return(place) {
    const graph = this.#graph;
    const arrived = await this.#arrive(place);
    if (!arrived && !this.#drawing && graph === this.#graph) await this.#arrive({});
  }

  async #arrive(place) {
    const turn = ++this.#turn;
    let centre, node;
    try {
      centre = place.around && (await this.#lookUp(place.around, { withNeighbours: true }));
      node = place.node && (await this.#lookUp(place.node, { withNeighbours: false }));
    } catch (error) {
      if (turn === this.#turn) this.#notify(`Could not go there. ${error.message}`);
      return false;
    }
    if (turn !== this.#turn) return false;
    const sceneAt = (where) => addressOf({ ...where, node: null });
    const next = { ...place, around: centre?.id, node: node?.id, section: null };
    const isSameScene = this.#drawing && sceneAt(next) === sceneAt(this.#place);
    const [previous, wasFitted] = [this.#selected, this.viewport.fitted];
    const fromReader = byId("reader").contains(document.activeElement);
    this.#place = next;
    this.#selected = node || null;
    byId("reader").hidden = !node;

    if (!isSameScene || (node && !this.#drawing.cards.has(node))) this.#draw();
    if (node && !this.#drawing.cards.has(node)) {
      // Its neighbours may take a while to arrive, and only a drawn node can be selected.
      this.#selected = null;
      byId("reader").hidden = true;
      return this.#arrive({ ...place, around: node.id });
    }
    if (node) {
      this.#read(node, place.section);
      // The reader takes room. Keep the whole picture if it can still be read there.
      if (wasFitted && scaleToFit(this.#scene.layout, this.viewport.frame) >= 0.6) {
        this.viewport.fit();
      }
      this.#bringIntoView(node);
      if (fromReader) byId("reader").querySelector("h2").focus();
    } else {
      if (wasFitted) this.#refit();
      if (fromReader) this.#drawing.cards.get(previous)?.focus({ preventScroll: true });
    }
    document.title = `${node?.title ?? byId("title").textContent} · Jarvis`;
    this.#emphasise();
    return true;
  }

  /** The node that a target names. The server is asked for what is not in hand. */
  async #lookUp(target, { withNeighbours }) {
    const [graph, { neighbours }] = [this.#graph, this.source];
    const known = graph.named(target);
    if (known && !(withNeighbours && neighbours && !known.neighbours)) return known;
    if (!neighbours) throw new Error("That memory is not in this graph.");
    return graph.addNeighbours(await neighbours(target));
  }

  #draw() {
    const graph = this.#graph;
    const centre = this.#place.around && graph.named(this.#place.around);
    byId("controls").hidden = byId("find").hidden = false;
    this.#kind = this.#hovered = null;
    const pick = (kind) => {
      this.#kind = kind;
      this.#emphasise();
    };
    // The heading and the legend take their room from the picture's, and depend on the picture.
    if (!this.#scene) showLegend([...graph.overview], [], pick);
    const { frame } = this.viewport;
    const scene = new Scene(graph, this.#place, { centre, wanted: this.#selected, frame });
    this.#scene = scene;
    showHeading(graph, scene);
    showLegend(scene.nodes, scene.links, pick);
    this.#drawing = new Drawing(scene.layout, scene.links, centre || graph.root);
    this.#emphasise();
    this.viewport.fit(scene.layout);
  }

  /** Draws the scene again if the frame has another shape than it was laid out for. */
  #refit() {
    const [now, then] = [this.viewport.frame, this.#scene.frame];
    const changes = [now.width / then.width, now.height / then.height];
    if (!this.#selected && changes.some((by) => by > 1.3 || by < 1 / 1.3)) this.#draw();
    else this.viewport.fit();
  }

  #resized() {
    if (!this.#drawing) return;
    if (this.viewport.fitted) this.#refit();
    if (this.#selected) this.viewport.reveal(this.#scene.layout.places.get(this.#selected));
  }

  #read(node, section) {
    const hasMore = this.source.neighbours || this.#graph.around(node).size > 1;
    showInReader(node, this.#graph, {
      section,
      select: (other) => this.#select(other),
      read: this.source.read,
      findLinks: () => this.#graph.isWhole || this.#lookUp(node.id, { withNeighbours: true }),
      expand:
        hasMore &&
        node !== this.#scene.centre &&
        (() => this.#go({ around: node.id, node: node.id })),
    });
  }

  #bringIntoView(node) {
    const centre = this.#scene.layout.places.get(node);
    this.#drawing.makeTabStop(node);
    if (this.viewport.scale < MIDWAY) this.viewport.centre(centre, READABLE);
    else this.viewport.reveal(centre);
  }

  #hover(node) {
    this.#hovered = node;
    this.#emphasise();
  }

  /** The nodes that Find and the legend pick out, or null if neither is in use. */
  #matches() {
    const { found } = this.#finder;
    if (!found && !this.#kind) return null;
    return this.#scene.nodes.filter(
      ({ id, kind }) => kind === (this.#kind ?? kind) && (found?.has(id) ?? true),
    );
  }

  #emphasise() {
    if (!this.#drawing) return;
    const selected = this.#selected;
    // In a small picture there is nothing to lose the selection in.
    const crowded = this.#drawing.cards.size > 15 && selected !== this.#scene.centre;
    const lit = this.#matches() ?? (selected && crowded ? this.#graph.lineageOf(selected) : null);
    this.#drawing.emphasise({ lit: lit && new Set(lit), focus: this.#focus, selected });
    this.#drawing.suitScale(this.viewport, this.#focus);
  }

  #press(event) {
    const { key, target } = event;
    if (!this.#drawing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape") return this.#select(null);
    if (target === byId("find")) return;
    const node = this.#drawing.nodeAt(target);
    const way = !byId("reader").contains(target) && ARROW_KEYS[key];
    if (way && node && !event.shiftKey) {
      const next = this.#drawing.nextFrom(node, way) ?? node;
      this.#drawing.cards.get(next).focus({ preventScroll: true });
      this.#bringIntoView(next);
      this.#hover(next);
    } else if (way) this.viewport.pan(-60 * way[0], -60 * way[1]);
    else if (key === "+" || key === "=") this.viewport.zoom(1.4);
    else if (key === "-") this.viewport.zoom(1 / 1.4);
    else if (key === "0") this.viewport.fit();
    else if (key === "/") byId("find").focus();
    else return;
    event.preventDefault();
  }

  #notify(message) {
    byId("notice").textContent = message;
    clearTimeout(this.#noticeTimer);
    if (message) this.#noticeTimer = setTimeout(() => this.#notify(""), 4000 + message.length * 60);
  }
}
