// A chat client's side of an MCP App, on the official AppBridge. It runs in the browser.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What the specification has a host enforce when a resource declares no policy.
const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'unsafe-inline'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "media-src 'self' data:",
  "connect-src 'none'",
].join("; ");

/** Resolves once the app has been given its result. `window.callServer` is the real client. */
window.mount = async ({ html, input, result, capabilities, hostContext }) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "display: block; width: 100%; border: 0";
  document.body.style.margin = 0;
  document.body.append(frame);

  const bridge = new AppBridge(null, { name: "test-host", version: "1" }, capabilities, {
    hostContext,
  });
  window.bridge = bridge;
  bridge.onerror = (error) => console.error(error.message);
  bridge.oncalltool = (params) => window.callServer(params);
  bridge.onopenlink = async ({ url }) => (window.opened = url) && {};
  bridge.onsizechange = ({ height }) => (frame.height = height);
  bridge.onrequestdisplaymode = async ({ mode }) => {
    if (mode === "fullscreen") frame.height = innerHeight;
    return { mode };
  };
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
  frame.srcdoc = html.replace("<head>", `<head>${policy}`);
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
};
