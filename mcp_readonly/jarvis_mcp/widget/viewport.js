// Pan and zoom, by mouse, touch and wheel.

const MARGIN = 28;
const CONTROLS = 34; // Kept clear at the bottom, for the buttons.
const CLOSEST = 2.5;

class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the picture was last fitted, so that it should be again when the frame changes. */
  fitted = false;
  #canvas = byId("canvas");
  #content = { width: 1, height: 1 };
  #pointers = new Map();
  #travelled = 0;
  #onMove;

  constructor(onMove) {
    this.#onMove = onMove;
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      if (event.isPrimary) this.#pointers.clear();
      this.#pointers.set(event.pointerId, this.#pointOf(event));
      this.#travelled = 0;
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, (event) => this.#pointers.delete(event.pointerId));
    }
    // The end of a drag is not a click.
    canvas.addEventListener(
      "click",
      (event) => {
        if (event.detail && this.#dragged) event.stopImmediatePropagation();
      },
      { capture: true },
    );
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** The room that there is for the picture. */
  get frame() {
    const room = (length) => Math.max(120, length - 2 * Math.min(MARGIN, length / 24));
    const { clientWidth, clientHeight } = this.#canvas;
    return { width: room(clientWidth), height: room(clientHeight - CONTROLS) };
  }

  fit(content = this.#content) {
    this.#content = content;
    const centre = { x: content.width / 2, y: content.height / 2 };
    this.centre(centre, Math.min(1.1, scaleToFit(content, this.frame)));
    this.fitted = true;
  }

  centre({ x, y }, scale = this.scale) {
    const middle = this.#middle;
    this.#set(middle.x - x * scale, middle.y - y * scale, scale);
  }

  /** Moves as little as brings the card at this point into view. */
  reveal({ x, y }) {
    const shift = (centre, size, room) => {
      const reach = Math.min(room / 2, (size / 2) * this.scale + MARGIN / 2);
      return Math.max(reach, Math.min(room - reach, centre)) - centre;
    };
    const dx = shift(this.x + x * this.scale, this.#content.form.width, this.#canvas.clientWidth);
    const dy = shift(this.y + y * this.scale, this.#content.form.height, this.#canvas.clientHeight);
    if (dx || dy) this.pan(dx, dy);
  }

  pan(dx, dy) {
    this.#set(this.x + dx, this.y + dy, this.scale);
  }

  zoom(factor, { x, y } = this.#middle) {
    const farthest = Math.min(0.5, scaleToFit(this.#content, this.frame) * 0.7, this.scale);
    const scale = Math.max(farthest, Math.min(CLOSEST, this.scale * factor));
    const ratio = scale / this.scale;
    this.#set(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  get #middle() {
    return { x: this.#canvas.clientWidth / 2, y: (this.#canvas.clientHeight - CONTROLS) / 2 };
  }

  get #dragged() {
    return this.#travelled > 5;
  }

  #set(x, y, scale) {
    Object.assign(this, { x, y, scale, fitted: false });
    byId("world").style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    byId("links").style.setProperty("--thicken", Math.max(1, 0.6 / scale).toFixed(1));
    this.#canvas.style.backgroundPosition = `${x}px ${y}px`;
    this.#onMove();
  }

  #pointOf({ clientX, clientY }) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before || !event.buttons) return;
    const now = this.#pointOf(event);
    const other = [...this.#pointers.values()].find((point) => point !== before);
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    this.#pointers.set(event.pointerId, now);
    this.#travelled += apart(now, before);
    if (!this.#dragged) return;
    this.#canvas.setPointerCapture(event.pointerId);
    if (other) this.zoom(apart(now, other) / (apart(before, other) || 1), other);
    else this.pan(now.x - before.x, now.y - before.y);
  }

  #wheel(event) {
    // A pinch on a trackpad arrives as a wheel with Ctrl held.
    const pinch = event.ctrlKey || event.metaKey;
    // In a chat the wheel scrolls the conversation, until the person turns to the graph.
    if (!pinch && this.#canvas.matches(".in-chat *") && !document.hasFocus()) return;
    event.preventDefault();
    const pixels = Math.max(-60, Math.min(60, event.deltaY * (event.deltaMode ? 20 : 1)));
    this.zoom(Math.exp(-pixels * (pinch ? 0.008 : 0.004)), this.#pointOf(event));
  }
}
