// What surrounds the picture: its heading above, and the key to it below.

const LINE_NAMES = {
  retires: "replaces",
  stale: "stale path",
  conflict: "contradicts",
  premise: "rests on",
  other: "related",
  mention: "mentions",
};

function showHeading(graph, shown) {
  const nodes = [...graph.nodes.values()];
  const title = graph.root?.title ?? graph.project ?? "Jarvis graph";
  byId("title").textContent = title;
  document.title = `${title} · Jarvis`;
  const part = shown.length < nodes.length ? `${shown.length} of ` : "";
  byId("summary").replaceChildren(part + count(nodes.length, "node"));
  if (graph.truncated) {
    const advice = "Start from one node, or ask for less depth, to see the rest.";
    byId("summary").append(" · ", html("strong", { title: advice }, "more left out"));
  }

  const tally = (standing) => {
    const { length } = nodes.filter((node) => node.standing === standing);
    return length
      ? [html("span", { class: standing }, icon(ICONS[standing]), `${length} ${standing}`)]
      : [];
  };
  byId("trouble").replaceChildren(...tally("retired"), ...tally("stale"));
  byId("trouble").hidden = !nodes.some(inTrouble);
  byId("find").hidden = nodes.length < 10;
}

/** Lists only what the picture has. `onPick` gets a kind, or null when it is let go. */
function showLegend(nodes, links, onPick) {
  const kinds = [...Map.groupBy(nodes, (node) => node.kind)].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const chips = kinds.map(([kind, { length }]) => {
    const onclick = ({ currentTarget: chip }) => {
      const picked = chip.getAttribute("aria-pressed") !== "true";
      for (const other of chips) other.setAttribute("aria-pressed", picked && other === chip);
      onPick(picked ? kind : null);
    };
    return html(
      "button",
      { "aria-pressed": false, onclick },
      emblem(kind),
      `${spaced(kind)} `,
      html("small", {}, `${length}`),
    );
  });
  byId("kinds").replaceChildren(...chips);

  const sample = (role) =>
    svg(
      "svg",
      { class: `link ${role}`, viewBox: "0 0 22 8", "aria-hidden": true },
      svg("path", { class: "stroke", d: "M1 4h20" }),
    );
  const roles = ROLES.filter((role) => links.some((link) => link.role === role));
  byId("lines").replaceChildren(
    ...roles.map((role) => html("span", {}, sample(role), LINE_NAMES[role])),
  );
}
