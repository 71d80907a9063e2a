// The search box. It looks through every node in hand, and asks the server if there is one.

const MOST_LISTED = 30;
const PAUSE_MS = 250;

class Finder {
  /** The ids of what was found, while the list is open. */
  found = null;
  #box = byId("find");
  #hits = [];
  #chosen = 0;
  #timer;
  #isAsking = false;
  #goesWhenAnswered = false;
  #view;

  /** `view` has `graph()`, `source()`, `open(id)`, and `changed()` for when `found` has. */
  constructor(view) {
    this.#view = view;
    this.#box.addEventListener("input", () => this.#search());
    this.#box.addEventListener("focus", () => this.#box.select());
    this.#box.addEventListener("blur", () => this.close());
    this.#box.addEventListener("keydown", (event) => this.#press(event));
    // A click in the list must not take the focus, which would close it.
    byId("found").addEventListener("mousedown", (event) => event.preventDefault());
  }

  close() {
    clearTimeout(this.#timer);
    this.#timer = this.found = null;
    this.#isAsking = this.#goesWhenAnswered = false;
    byId("found").hidden = true;
    this.#box.setAttribute("aria-expanded", false);
    this.#box.removeAttribute("aria-activedescendant");
    this.#view.changed();
  }

  #search() {
    this.close();
    const [query, graph, { search }] = [this.#box.value.trim(), this.#view.graph(), this.#view.source()];
    if (!query) return;
    const inHand = matchesIn(graph, query);
    this.#chosen = 0;
    this.#isAsking = Boolean(search);
    this.#list(inHand, search ? "Searching the texts…" : limitOfSearch(graph));
    if (!search) return;
    const timer = (this.#timer = setTimeout(async () => {
      const answer = await search(query, graph.project).then(
        (cards) => ({ cards }),
        (error) => ({ cards: [], remark: `Could not search the texts. ${error.message}` }),
      );
      if (timer !== this.#timer) return;
      this.#isAsking = false;
      this.#list(merged(inHand, answer.cards), answer.remark);
      if (this.#goesWhenAnswered) this.#go(0);
    }, PAUSE_MS));
  }

  #list(hits, remark) {
    this.found = new Set(hits.map(({ node }) => node.id));
    this.#hits = hits.slice(0, MOST_LISTED);
    const options = this.#hits.map(({ node, snippet }, index) =>
      html(
        "li",
        { id: `hit-${index}`, role: "option", class: node.standing, onclick: () => this.#go(index) },
        html("span", { class: "name", dir: "auto" }, node.title),
        badge(node),
        html("span", { class: "snippet", dir: "auto" }, snippet?.() || node.place),
      ),
    );
    const more = hits.length > MOST_LISTED && `The best ${MOST_LISTED} of ${hits.length}.`;
    const none = !hits.length && !this.#isAsking && "None found. Try fewer words.";
    byId("hits").replaceChildren(...options);
    byId("remark").textContent = [none, more, remark].filter(Boolean).join(" ");
    byId("found").hidden = false;
    this.#box.setAttribute("aria-expanded", true);
    this.#choose(this.#chosen);
    this.#view.changed();
  }

  #choose(index) {
    const options = [...byId("hits").children];
    if (!options.length) return;
    this.#chosen = (index + options.length) % options.length;
    options.forEach((option, at) => option.setAttribute("aria-selected", at === this.#chosen));
    options[this.#chosen].scrollIntoView({ block: "nearest" });
    this.#box.setAttribute("aria-activedescendant", options[this.#chosen].id);
  }

  #go(index) {
    const hit = this.#hits[index];
    this.#goesWhenAnswered = !hit && this.#isAsking;
    if (!hit) return;
    this.close();
    this.#view.open(hit.node.id);
  }

  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (!this.found && (step || event.key === "Enter")) this.#search();
    else if (step) this.#choose(this.#chosen + step);
    else if (event.key === "Enter") this.#go(this.#chosen);
    else if (event.key === "Escape" && this.found) this.close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}

/** The nodes that have every word. Words in a name count most, and then the words as typed. */
function matchesIn(graph, query) {
  const words = query.toLowerCase().split(/\s+/);
  const phrase = words.join(" ");
  const hits = [];
  for (const node of graph.nodes.values()) {
    const name = `${node.title} ${node.place}`.toLowerCase();
    const text = node.reading ? (node.words ??= wordsOf(node.reading)) : node.description;
    const lower = node.reading ? (node.lowerWords ??= text.toLowerCase()) : text.toLowerCase();
    const unnamed = words.filter((word) => !name.includes(word));
    if (!unnamed.every((word) => lower.includes(word))) continue;
    const asTyped = lower.indexOf(phrase);
    const score =
      (words.length - unnamed.length) / words.length +
      name.includes(phrase) +
      (node.title.toLowerCase() === phrase) +
      (asTyped >= 0) / 2 -
      (node.standing === "retired") / 4;
    const at = asTyped >= 0 ? asTyped : lower.indexOf(unnamed[0]);
    hits.push({ node, score, snippet: unnamed.length ? () => excerpt(text, at) : null });
  }
  return hits.sort((a, b) => b.score - a.score);
}

function excerpt(text, at) {
  const start = at > 40 ? Math.min(at, text.indexOf(" ", at - 40) + 1 || at) : 0;
  return (start ? "…" : "") + text.slice(start, start + 200);
}

/** The lines that a search found, without the title and Markdown's marks. */
function plain(lines) {
  return lines.replace(/^# .*|^(?:[-*+>#]+ +)+|\*\*|`|\[(?=[^[\]]*\]\()|\]\([^()\s]*\)?/gm, "").trim();
}

/** Adds the server's hits. It also finds notes and drafts, which are not in the graph. */
function merged(inHand, cards) {
  const known = new Set(inHand.map(({ node }) => node.id));
  const further = cards
    .map((card) => ({ node: nodeFrom(card), snippet: () => plain(unwrapped(card.snippet)) }))
    .filter(({ node }) => /^id:\d+$/.test(node.id) && !known.has(node.id));
  return [...inHand, ...further];
}

function limitOfSearch(graph) {
  const nodes = [...graph.nodes.values()];
  if (!nodes.some((node) => node.reading)) return "Only titles and descriptions were searched.";
  const { length } = nodes.filter((node) => node.reading?.cut);
  return length ? `Of ${count(length, "long text")}, only the beginning was searched.` : "";
}
