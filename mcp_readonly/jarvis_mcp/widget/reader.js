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

/** `actions` has `select(node)` and `read(node)`, and `expand(node)` if there is more to be had. */
function showInReader(node, graph, actions) {
  const reference = (relation, other) =>
    html(
      "li",
      {},
      html(
        "button",
        { class: other.standing, onclick: () => actions.select(other) },
        html("span", { class: "relation" }, relation),
        html("span", { class: "name", dir: "auto" }, other.title),
        badge(other),
      ),
    );
  const section = (name, heading, items) =>
    items.length > 0 &&
    html("section", { class: name }, html("h3", {}, heading), html("ul", {}, items));
  const seenFrom =
    (end) =>
    ({ from, to, relation, retires_as, role }) => {
      const idle = retires_as && role !== "retires" ? " (not in effect)" : "";
      return from === end
        ? reference(spaced(relation) + idle, to)
        : reference((INVERSES.get(relation) ?? `← ${spaced(relation)}`) + idle, from);
    };

  const cause = node.standing === "stale" ? graph.causeOf(node) : [];
  const replacements = (old) =>
    old.edges.filter(({ role, to }) => role === "retires" && to === old).map(seenFrom(old));
  const chain = [
    ...cause.map((edge) => seenFrom(edge.from)(edge)),
    ...(cause.length ? [...successorsOf(cause.at(-1).to)].flatMap(replacements) : []),
  ];
  const edges = node.edges
    .filter((edge) => edge !== cause[0])
    .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
  const facts = [spaced(node.kind), node.tier].filter(Boolean).join(" · ");
  const place = node.project === graph.project ? node.place : `@${node.project}/${node.place}`;
  const body = html("div", { class: "body", "aria-busy": true }, html("p", {}, node.description));
  const close = { id: "close", "aria-label": "Close", onclick: () => actions.select(null) };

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
      // The chain says all that the warning does.
      !chain.length &&
        node.warning &&
        html("p", { class: `warning ${node.standing}` }, node.warning),
      actions.expand &&
        html(
          "button",
          { id: "expand", onclick: () => actions.expand(node) },
          "Show its neighbours",
        ),
      section("cause", "Why it is stale", chain),
      body,
      section("links", "Links", edges.map(seenFrom(node))),
    ),
  );
  byId("reader").scrollTop = 0;
  fillBody(body, node, actions.read);
}

async function fillBody(body, node, read) {
  try {
    const { text, cut } = await read(node);
    if (text.trim()) body.replaceChildren(...prose(text, node.title));
    if (cut)
      body.append(html("p", { class: "aside" }, "Cut short here. `jarvis show` prints it all."));
  } catch (error) {
    body.append(
      html("p", { class: "aside", role: "alert" }, `Could not read it. ${error.message}`),
    );
  }
  body.removeAttribute("aria-busy");
}
