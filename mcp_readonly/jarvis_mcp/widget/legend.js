// What surrounds the picture: its heading above, and the key to it below.

const LINE_NAMES = {
  retires: "replaces",
  stale: "stale path",
  conflict: "contradicts",
  premise: "rests on",
  other: "related",
  mention: "mentions",
};

function showHeading(graph, scene) {
  const nodes = [...graph.nodes.values()];
  const { name, centre, size } = scene;
  byId("title").textContent = (centre || graph.root)?.title ?? graph.project ?? "Jarvis graph";
  const part = scene.nodes.length < size ? `${scene.nodes.length} of ` : "";
  const subject = { around: "Neighbours: ", trouble: "Retired or stale: ", overview: "" }[name];
  byId("summary").replaceChildren(subject + part + count(size, "node"));
  if (centre ? centre.neighbours === "some" : graph.leavesOut(name)) {
    const advice = "Find reaches what is not drawn.";
    byId("summary").append(" · ", html("strong", { title: advice }, "more left out"));
  }
  byId("overview").hidden = name === "overview";
  byId("all").hidden = !scene.isCut;
  byId("all").textContent = size > MOST_DRAWN ? `Show ${MOST_DRAWN}` : `Show all ${size}`;

  const tally = (standing) => {
    const { length } = nodes.filter((node) => node.standing === standing);
    return length
      ? [html("span", { class: standing }, icon(ICONS[standing]), `${length} ${standing}`)]
      : [];
  };
  byId("trouble").replaceChildren(...tally("retired"), ...tally("stale"));
  byId("trouble").hidden = !nodes.some(inTrouble);
  byId("trouble").setAttribute("aria-pressed", name === "trouble");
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
