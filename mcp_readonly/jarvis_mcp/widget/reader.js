// The panel in which one node is read.

// A relation as its target would say it.
const INVERSES = new Map(
  Object.entries({
    rests_on: "premise of",
    derived_from: "source of",
    implements: "implemented by",
    depends_on: "needed by",
    supersedes: "superseded by",
    reverses: "reversed by",
    amends: "amended by",
    contradicts: "contradicted by",
    mentions: "mentioned by",
    part_of: "has part",
    owned_by: "owns",
    documented_in: "documents",
  }),
);

/**
 * `actions` has `select(node)`, `read(node)` and `findLinks()`. It may have `expand()`, and the
 * `section` to scroll to.
 */
function showInReader(node, graph, actions) {
  const facts = [spaced(node.kind), node.tier].filter(Boolean).join(" · ");
  const place = node.project === graph.project ? node.place : `@${node.project}/${node.place}`;
  const close = { id: "close", "aria-label": "Close", onclick: () => actions.select(null) };
  const [standing, links] = [html("div"), html("div")];
  const properties = html("dl", { class: "properties" });
  const body = html("div", { class: "body", "aria-busy": true }, html("p", {}, node.description));

  byId("reader").replaceChildren(
    html(
      "article",
      {},
      html(
        "div",
        { class: "facts" },
        emblem(node.kind),
        html("span", {}, facts),
        badge(node),
        html("button", close, icon(ICONS.close)),
      ),
      html("h2", { dir: "auto", tabindex: -1 }, node.title),
      place !== node.title && html("p", { class: "place" }, place),
      html(
        "div",
        { class: "actions" },
        actions.expand &&
          html("button", { id: "expand", onclick: actions.expand }, "Show its neighbours"),
        node.page && html("a", { id: "page", href: node.page }, "Open its page"),
      ),
      standing,
      properties,
      body,
      links,
    ),
  );
  byId("reader").scrollTop = 0;
  fillLinks(node, graph, actions, { standing, links });
  fillText(node, actions, { properties, body });
}

async function fillLinks(node, graph, { select, findLinks }, { standing, links }) {
  const section = (name, heading, items) =>
    items.length > 0 &&
    html("section", { class: name }, html("h3", {}, heading), html("ul", {}, items));
  const seenFrom = (end) => (edge) => linkItem(edge, end, select);
  const replacing = (old) => old.edges.filter(({ role, to }) => role === "retires" && to === old);

  function fill() {
    const cause = node.standing === "stale" ? graph.causeOf(node) : [];
    const retired = node.standing === "retired" ? node : cause.at(-1)?.to;
    const successions = retired ? [...successorsOf(retired)].flatMap(replacing) : [];
    const chain = [
      ...cause.map((edge) => seenFrom(edge.from)(edge)),
      ...successions.map((edge) => seenFrom(edge.to)(edge)),
    ];
    // The chain says all that the warning does.
    const explanation =
      section("cause", cause.length ? "Why it is stale" : "What replaced it", chain) ||
      (node.warning && html("p", { class: `warning ${node.standing}` }, node.warning));
    const others = node.edges
      .filter((edge) => edge !== cause[0] && !successions.includes(edge))
      .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
    standing.replaceChildren(explanation || "");
    links.replaceChildren(section("links", "Links", others.map(seenFrom(node))) || "");
  }

  fill();
  const known = node.edges.length;
  try {
    await findLinks();
    if (node.edges.length !== known) fill();
  } catch (error) {
    links.append(html("p", { class: "aside" }, `It may have more links. ${error.message}`));
  }
}

/** An edge, as a button that leads from `end` to its other end. */
function linkItem({ from, to, relation, retires_as, role }, end, select) {
  const other = from === end ? to : from;
  const words = from === end ? spaced(relation) : (INVERSES.get(relation) ?? `← ${spaced(relation)}`);
  const idle = retires_as && role !== "retires" ? " (not in effect)" : "";
  return html(
    "li",
    {},
    html(
      "button",
      { class: other.standing, onclick: () => select(other) },
      html("span", { class: "relation" }, words + idle),
      html("span", { class: "name", dir: "auto" }, other.title),
      badge(other),
    ),
  );
}

async function fillText(node, { read, section }, { properties, body }) {
  try {
    const reading = (await read(node)) ?? { html: "", properties: [] };
    if (reading.html.trim()) body.replaceChildren(...elementsOf(reading.html));
    for (const [key, value] of reading.properties) {
      properties.append(html("dt", {}, key), html("dd", { dir: "auto" }, elementsOf(value)));
    }
    if (reading.cut) {
      body.append(html("p", { class: "aside" }, "Cut short here. `jarvis show` prints it all."));
    }
    if (section && body.isConnected) scrollToSection(section);
  } catch (error) {
    body.append(
      html("p", { class: "aside", role: "alert" }, `Could not read it. ${error.message}`),
    );
  }
  body.removeAttribute("aria-busy");
}

/** Not `scrollIntoView`, which would scroll the chat around the frame too. */
function scrollToSection(id) {
  const [reader, heading] = [byId("reader"), byId(decodeURIComponent(id))];
  if (!heading) return;
  reader.scrollTop += heading.getBoundingClientRect().top - reader.getBoundingClientRect().top - 10;
}
