// What the person is looking at, and what their clicks and keys do to it.

const MOST_NODES = 400;
const READABLE = 0.8;
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class View {
  /** `read(node)` gives `{text, cut}`; `neighbours(node)`, where there is a server, a graph. */
  source = {};
  viewport = new Viewport(() => this.#drawing?.suitScale(this.viewport, this.#focus));
  #graph;
  #drawing;
  #selected;
  #hovered;
  #kind;
  #troubleOnly = false;
  #laidOutFor;
  #noticeTimer;

  constructor() {
    for (const button of byId("controls").children) button.append(icon(ICONS[button.id]));
    const on = (id, name, listener) => byId(id).addEventListener(name, listener);
    const nodeOf = ({ target }) => this.#drawing?.nodeAt(target);
    on("zoom-in", "click", () => this.viewport.zoom(1.4));
    on("zoom-out", "click", () => this.viewport.zoom(1 / 1.4));
    on("fit", "click", () => this.viewport.fit());
    on("trouble", "click", () => this.#showTroubleOnly(!this.#troubleOnly));
    on("find", "input", () => this.#find());
    on("find", "keydown", ({ key }) => key === "Enter" && this.#selectNextMatch());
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
    if (!graph.nodes.size)
      return this.showBlank("Nothing here yet. Add a memory file and push it.");
    this.#select(null);
    this.#graph = graph;
    byId("find").value = "";
    this.#showTroubleOnly(false);
  }

  showBlank(message) {
    this.#select(null);
    this.#graph = this.#drawing = null;
    for (const id of ["cards", "links", "labels", "landmarks", "kinds", "lines", "summary"]) {
      byId(id).replaceChildren();
    }
    for (const id of ["controls", "trouble", "find"]) byId(id).hidden = true;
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
      if (isRepeat(event)) event.stopPropagation();
      else first = null;
      if (first && event.detail === 2) this.#expand(first);
    };
    addEventListener("click", onClick, { capture: true });
  }

  get #focus() {
    return this.#hovered ?? this.#selected;
  }

  #draw() {
    const graph = this.#graph;
    const shown = this.#troubleOnly ? graph.trouble() : new Set(graph.nodes.values());
    const nodes = [...shown];
    const links = graph.links.filter(({ from, to }) => shown.has(from) && shown.has(to));
    byId("blank").textContent = "";
    byId("controls").hidden = false;
    byId("trouble").setAttribute("aria-pressed", this.#troubleOnly);
    this.#kind = this.#hovered = null;
    // First, since they take their room from the picture's.
    showHeading(graph, nodes);
    showLegend(nodes, links, (kind) => {
      this.#kind = kind;
      this.#emphasise();
    });
    this.#laidOutFor = this.viewport.frame;
    this.#drawing = new Drawing(layOut(nodes, links, this.#laidOutFor), links, graph.root);
    this.#emphasise();
    this.viewport.fit(this.#drawing.layout);
  }

  #showTroubleOnly(only) {
    this.#troubleOnly = only;
    if (only && !this.#graph.trouble().has(this.#selected)) this.#select(null);
    this.#draw();
  }

  #resized() {
    if (!this.#drawing) return;
    if (this.viewport.fitted) {
      const { width, height } = this.viewport.frame;
      const change = width / height / (this.#laidOutFor.width / this.#laidOutFor.height);
      if (!this.#selected && (change > 1.3 || change < 1 / 1.3)) this.#draw();
      else this.viewport.fit();
    }
    if (this.#selected) this.viewport.reveal(this.#drawing.layout.places.get(this.#selected));
  }

  #select(node) {
    const fromReader = byId("reader").contains(document.activeElement);
    const previous = this.#selected;
    const wasFitted = this.viewport.fitted;
    this.#selected = node;
    byId("reader").hidden = !node;
    if (!this.#drawing) return;
    if (node) {
      if (!this.#drawing.cards.has(node)) this.#showTroubleOnly(false);
      this.#read(node);
      // The reader takes room. Keep the whole picture if it can still be read there.
      if (wasFitted && scaleToFit(this.#drawing.layout, this.viewport.frame) >= 0.6) {
        this.viewport.fit();
      }
      this.#bringIntoView(node);
      if (fromReader) byId("reader").querySelector("h2").focus();
    } else {
      if (wasFitted) this.viewport.fit();
      if (fromReader) this.#drawing.cards.get(previous)?.focus({ preventScroll: true });
    }
    this.#emphasise();
  }

  #read(node) {
    showInReader(node, this.#graph, {
      select: (other) => this.#select(other),
      read: this.source.read,
      expand: this.source.neighbours && (() => this.#expand(node)),
    });
  }

  #bringIntoView(node) {
    const centre = this.#drawing.layout.places.get(node);
    this.#drawing.makeTabStop(node);
    if (this.viewport.scale < MIDWAY) this.viewport.centre(centre, READABLE);
    else this.viewport.reveal(centre);
  }

  async #expand(node) {
    const graph = this.#graph;
    if (!this.source.neighbours) return;
    if (graph.nodes.size >= MOST_NODES) {
      return this.#notify("The picture is full. Ask for the graph around this node instead.");
    }
    try {
      this.#notify("Looking for its neighbours…");
      const found = await this.source.neighbours(node);
      if (graph !== this.#graph) return;
      const linksBefore = graph.links.length;
      const added = graph.add(found);
      graph.truncated ||= Boolean(found.truncated);
      if (graph.links.length === linksBefore && !this.#troubleOnly) {
        return this.#notify("All its neighbours are already here.");
      }
      const hadFocus = byId("reader").contains(document.activeElement);
      this.#showTroubleOnly(false);
      if (this.#selected) this.#select(this.#selected);
      if (hadFocus) byId("expand")?.focus();
      this.#notify(added ? `Added ${count(added, "node")}.` : "");
    } catch (error) {
      this.#notify(`Could not expand it. ${error.message}`);
    }
  }

  #hover(node) {
    this.#hovered = node;
    this.#emphasise();
  }

  /** The nodes that Find and the legend pick out, or null if neither is in use. */
  #matches() {
    const words = byId("find").value.toLowerCase().split(/\s+/).filter(Boolean);
    if (!words.length && !this.#kind) return null;
    return [...this.#drawing.cards.keys()].filter(({ kind, title, place, description }) => {
      const text = `${title} ${place} ${description}`.toLowerCase();
      return kind === (this.#kind ?? kind) && words.every((word) => text.includes(word));
    });
  }

  #find() {
    this.#emphasise();
    const found = this.#matches();
    if (!found) this.#notify("");
    else
      this.#notify(found.length ? `${found.length} found. Enter goes to the next.` : "None found.");
  }

  #selectNextMatch() {
    const found = this.#matches() ?? [];
    if (found.length) this.#select(found[(found.indexOf(this.#selected) + 1) % found.length]);
  }

  #emphasise() {
    if (!this.#drawing) return;
    const selected = this.#selected;
    // In a small picture there is nothing to lose the selection in.
    const crowded = this.#drawing.cards.size > 15;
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
