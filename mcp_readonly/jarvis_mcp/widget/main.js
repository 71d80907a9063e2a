// Starts the page: as a file or a site's page if it holds a graph, and otherwise as an MCP App.

function startWithGraph(result) {
  const view = new View({ inFrame: false });
  if (result.site) {
    const { home, project } = result.site;
    view.source = site;
    const link = { id: "home", href: home, "aria-label": `Back to ${project}`, title: project };
    byId("back").replaceWith(html("a", link, icon(ICONS.home)), byId("back"));
  }
  view.show(new Graph(result));
}

async function startAsApp(view) {
  const root = document.documentElement;
  const context = {};
  let wantedHeight = 160;

  function adapt(changes) {
    const {
      theme,
      displayMode,
      availableDisplayModes,
      containerDimensions: room,
    } = Object.assign(context, changes);
    const fullscreen = displayMode === "fullscreen";
    if (theme) root.dataset.theme = theme;
    root.classList.toggle("in-chat", !fullscreen);
    byId("fullscreen").hidden = !availableDisplayModes?.includes("fullscreen");
    byId("fullscreen").setAttribute("aria-pressed", fullscreen);
    // The page fills its frame, so it has no height of its own to measure: it asks for one.
    if (!fullscreen && !room?.height) {
      host.notify("size-changed", { height: Math.min(wantedHeight, room?.maxHeight ?? Infinity) });
    }
  }

  function showResult(result) {
    try {
      const graph = new Graph(contentOf(result));
      wantedHeight = graph.nodes.size > 6 ? 600 : 460;
      adapt({});
      view.show(graph);
    } catch (error) {
      view.showBlank(error.message);
    }
  }

  const host = new Host({
    "host-context-changed": adapt,
    "tool-result": showResult,
    "tool-cancelled": () => view.showBlank("The request was cancelled."),
  });
  byId("fullscreen").addEventListener("click", async () => {
    const mode = context.displayMode === "fullscreen" ? "inline" : "fullscreen";
    adapt({ displayMode: (await host.request("ui/request-display-mode", { mode })).mode });
  });

  await host.connect();
  if (host.capabilities.serverTools) view.source = toolsOf(host);
  // The frame may open no window, so the host opens a link, or the person is shown its address.
  view.openOutside = async (url) => {
    const answer = host.capabilities.openLinks && (await host.request("ui/open-link", { url }));
    if (!answer || answer.isError) throw new Error(`This chat does not open ${url}`);
  };
}

const embedded = JSON.parse(byId("data").textContent);
if (embedded) startWithGraph(embedded);
else {
  const view = new View({ inFrame: true });
  startAsApp(view).catch((error) => view.showBlank(error.message));
}
