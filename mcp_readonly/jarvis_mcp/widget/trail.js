// Where the person has been, kept in the browser's history. A place is `{show, around, all, node}`:
// `show` is "overview" or "trouble", `around` and `node` name nodes, and `all` draws the scene
// whole. With neither `show` nor `around`, it is the scene that the page opens on.

const PLACE_KEYS = ["show", "around", "all", "node"];
const LONGEST_TRAIL = 50;

function addressOf(place) {
  const given = PLACE_KEYS.filter((key) => place[key]).map((key) => [key, place[key]]);
  return `#${new URLSearchParams(given)}`.replaceAll("%3A", ":");
}

/** A link in a text may name a heading, after a second "#". */
function placeAt(address) {
  const [, query = "", section] = address.split("#");
  return { ...Object.fromEntries(new URLSearchParams(query)), section };
}

class Trail {
  #inFrame;

  /** A chat's frame has no address of its own, so there a place is only the entry's state. */
  constructor(inFrame, onReturn) {
    this.#inFrame = inFrame;
    addEventListener("popstate", () => this.#moved(onReturn));
    byId("back").addEventListener("click", () => {
      // Not `history.back()`, since the last step may have been in another picture of the chat.
      history.replaceState(this.#places.slice(0, -1), "");
      this.#moved(onReturn);
    });
  }

  get here() {
    return this.#inFrame ? (this.#places.at(-1) ?? {}) : placeAt(location.hash);
  }

  add(place) {
    if (addressOf(place) === addressOf(this.here)) return;
    if (this.#inFrame) history.pushState([...this.#places, place].slice(-LONGEST_TRAIL), "");
    else history.pushState(null, "", addressOf(place));
    this.#moved();
  }

  /** A new result in a chat starts a new trail. */
  restart() {
    if (this.#inFrame) history.replaceState([], "");
    this.#moved();
  }

  get #places() {
    return history.state ?? [];
  }

  #moved(then) {
    byId("back").hidden = !this.#inFrame || !this.#places.length;
    then?.(this.here);
  }
}
