// Starts the page: as a file if it holds a graph, and otherwise as an MCP App.

function startAsFile(view, result) {
  view.source = { read: (node) => ({ text: node.body ?? "", cut: node.body_cut }) };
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
  // A host need not let an app call tools. Then the descriptions are all there is to read.
  view.source = host.capabilities.serverTools ? toolsOf(host) : { read: () => ({ text: "" }) };
}

function toolsOf(host) {
  return {
    async read(node) {
      node.fetched ??= await host.callTool("fetch", { id: node.id });
      return { text: unwrapped(node.fetched.text), cut: /offset=/.test(node.fetched.metadata?.note) };
    },
    neighbours: (node) => host.callTool("graph", { id: node.id, direction: "around", depth: 1 }),
  };
}

const view = new View();
const embedded = JSON.parse(byId("data").textContent);
if (embedded) startAsFile(view, embedded);
else startAsApp(view).catch((error) => view.showBlank(error.message));
