// The app's side of the MCP Apps protocol: JSON-RPC over postMessage to the frame's parent.

const PROTOCOL_VERSION = "2026-01-26";
const PATIENCE_MS = 60_000;

class Host {
  #waiting = new Map();
  #lastId = 0;
  #handlers;
  capabilities = {};

  /** `handlers` maps the name of a notification, without `ui/notifications/`, to a function. */
  constructor(handlers) {
    this.#handlers = handlers;
    addEventListener("message", ({ source, data }) => {
      if (source === parent && data?.jsonrpc === "2.0") this.#receive(data);
    });
  }

  async connect() {
    const { hostCapabilities, hostContext } = await this.request("ui/initialize", {
      protocolVersion: PROTOCOL_VERSION,
      appInfo: { name: "jarvis-graph", version: "1" },
      appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
    });
    this.capabilities = hostCapabilities ?? {};
    this.#handlers["host-context-changed"](hostContext ?? {});
    this.notify("initialized");
  }

  request(method, params) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      setTimeout(() => reject(new Error("The host did not answer. Try again.")), PATIENCE_MS);
      this.#send({ id, method, params });
    }).finally(() => this.#waiting.delete(id));
  }

  notify(name, params = {}) {
    this.#send({ method: `ui/notifications/${name}`, params });
  }

  async callTool(name, values) {
    return contentOf(await this.request("tools/call", { name, arguments: values }));
  }

  #send(message) {
    parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }

  #receive({ id, method, params, result, error }) {
    if (method === undefined) {
      if (error) this.#waiting.get(id)?.reject(new Error(error.message));
      else this.#waiting.get(id)?.resolve(result);
    } else if (id === undefined) {
      this.#handlers[method.replace("ui/notifications/", "")]?.(params ?? {});
    } else if (method === "ping" || method === "ui/resource-teardown") {
      this.#send({ id, result: {} });
    } else {
      this.#send({ id, error: { code: -32601, message: `Method not found: ${method}` } });
    }
  }
}

/** A tool's structured result. A tool error is thrown, in the server's own words. */
function contentOf({ isError, content, structuredContent }) {
  const text = content?.find((block) => block.type === "text")?.text;
  if (isError) throw new Error(text ?? "The tool failed. Try again.");
  try {
    return structuredContent ?? JSON.parse(text);
  } catch {
    throw new Error("The host passed on no structured result. Try `jarvis graph view`.");
  }
}
