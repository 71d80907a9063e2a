// Where the page gets what its first graph lacks. A source has `read(node)`, which gives
// `{html, properties, cut}`. One with a server also has `neighbours(target)`, which gives a graph,
// and `search(words)`, which gives cards with a `snippet`.

/** A file holds every text. An app whose host lets it call no tool has only descriptions. */
const pageItself = { read: (node) => node.reading };

const site = {
  async ask(ask, of) {
    const response = await fetch(`?${new URLSearchParams({ ask, of })}`).catch(() => {
      throw new Error("The server did not answer. Try again.");
    });
    const answer = await response.json().catch(() => ({ error: "Reload the page to sign in." }));
    if (answer.error || !response.ok) throw new Error(answer.error ?? "Reload the page.");
    return answer;
  },
  read: async (node) => (node.reading ??= await site.ask("reading", node.id)),
  neighbours: (target) => site.ask("neighbours", target),
  search: (words) => site.ask("search", words),
};

function toolsOf(host) {
  const call = (name, values) => host.callTool(name, values);
  return {
    read: async (node) =>
      (node.reading ??= (await call("fetch", { id: `ui://jarvis/${node.id}` })).reading),
    neighbours: (id) => call("graph", { id, direction: "around", depth: 1, limit: 200 }),
    search: async (query, project) => (await call("search", { query, project, limit: 30 })).results,
  };
}
