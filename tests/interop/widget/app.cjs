// The MCP App in a sandboxed frame, between the official AppBridge and a real `jarvis mcp`.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");
const { buildSync } = require("esbuild");
const { assertLegible, assertTidy, background, card, newTab, reads, titles } = require("./picture.cjs");

const [host] = buildSync({
  entryPoints: [`${__dirname}/host.mjs`],
  nodePaths: [process.env.NODE_PATH],
  bundle: true,
  format: "iife",
  write: false,
}).outputFiles;
const client = new Client({ name: "test-host", version: "1" });
let html;

before(async () => {
  await client.connect(
    new StdioClientTransport({ command: "jarvis", args: ["mcp"], env: process.env }),
  );
  const tool = (await client.listTools()).tools.find(({ name }) => name === "graph");
  const [resource] = (await client.readResource({ uri: tool._meta.ui.resourceUri })).contents;
  assert.equal(resource.mimeType, "text/html;profile=mcp-app");
  html = resource.text;
});
after(() => client.close());

/** Calls `graph` as a model would, and shows the result as a chat client would. */
async function chat(
  t,
  values,
  { width = 900, capabilities = { serverTools: {} }, hostContext, forward } = {},
) {
  const tab = await newTab(t, { viewport: { width, height: 800 } });
  const calls = [];
  await tab.exposeFunction("callServer", ({ name, arguments: given }) => {
    calls.push(name);
    return client.callTool({ name, arguments: { ...given, ...forward } });
  });
  await tab.addScriptTag({ content: host.text });
  const input = { project: "shop", ...values };
  const result = await client.callTool({ name: "graph", arguments: input });
  await tab.evaluate((setting) => mount(setting), {
    html,
    input,
    result,
    capabilities,
    hostContext,
  });
  const [app] = tab.mainFrame().childFrames();
  if (!result.isError) await assertTidy(app);
  return { tab, app, calls };
}

test("what is retired, what is stale and the path between them are marked in words", async (t) => {
  const { app } = await chat(t, {});
  assert.deepEqual(await titles(app, ".card.retired"), ["Sessions live in Redis"]);
  assert.deepEqual(await titles(app, ".card.stale"), ["Expire by TTL", "Logout runbook"]);
  assert.equal(await card(app, "in Redis").locator(".badge").textContent(), "reversed");
  assert.equal(await card(app, "Logout").locator(".badge").textContent(), "stale");
  // The successor rests on what it reversed too, and that is no stale path.
  assert.deepEqual((await app.locator(".label.stale").allTextContents()).sort(), [
    "derived from",
    "rests on",
  ]);
  assert.deepEqual(await app.locator(".label.retires").allTextContents(), ["reverses"]);
  assert.match(await app.locator("#kinds").textContent(), /decision 2/);
});

test("a click reads the memory from the server, once and without its wrapper", async (t) => {
  const { app, calls } = await chat(t, {});
  for (const _ of ["opened", "opened again"]) {
    await card(app, "Expire by TTL").click();
    await app.locator(".body code", { hasText: "EXPIRE" }).waitFor();
    assert.deepEqual(await app.locator(".body > *").allInnerTexts(), [
      "Set a TTL.",
      "How",
      "Use EXPIRE.",
    ]);
    await app.getByRole("button", { name: "Close" }).click();
  }
  assert.deepEqual(calls, ["fetch"]);
});

test("a node can be shown among its neighbours, and Back returns", async (t) => {
  const { tab, app } = await chat(t, { id: "markup", depth: 1 });
  assert.equal(await app.locator(".card").count(), 2);
  await card(app, "Sessions live in Postgres").dblclick();
  await card(app, "Sessions live in Redis").click();
  await app.getByRole("button", { name: "Show its neighbours" }).click();
  await card(app, "Expire by TTL").waitFor();
  assert.deepEqual(await titles(app, ".card.root"), ["Sessions live in Redis"]);
  await tab.evaluate(() => history.back());
  await card(app, "Expire by TTL").waitFor({ state: "detached" });
  await app.getByRole("button", { name: "Back" }).click();
  await reads(app, "Sessions live in Postgres");
});

test("a link leads to a memory that is not in the picture, or out through the host", async (t) => {
  const capabilities = { serverTools: {}, openLinks: {} };
  const { tab, app } = await chat(t, { id: "runbook", limit: 1 }, { capabilities });
  await card(app, "Logout runbook").click();
  await app.locator("a.outside").click();
  await tab.waitForFunction(() => window.opened === "https://example.com/help");
  await app.getByRole("link", { name: "postgres" }).click();
  await reads(app, "Sessions live in Postgres");
});

test("a large result opens legibly, and Find asks the server for the rest", async (t) => {
  const { app } = await chat(t, { project: "large" });
  await assertLegible(app);
  await app.getByRole("combobox").fill("word209x");
  await app.getByRole("combobox").press("Enter");
  await reads(app, "Node 209");
});

test("markup in a title or a body stays text", async (t) => {
  const { app } = await chat(t, { id: "markup" });
  await card(app, "<img src=x onerror=alert(1)></script><b>bold</b>").click();
  await app.locator(".body:not([aria-busy])", { hasText: "<b>bold</b>" }).waitFor();
  assert.equal(await app.locator("img, b, a").count(), 0);
});

test("the theme follows the host", async (t) => {
  const { tab, app } = await chat(t, {}, { hostContext: { theme: "dark" } });
  assert.notEqual(await background(app), "rgb(255, 255, 255)");
  await tab.evaluate(() => bridge.setHostContext({ theme: "light" }));
  await app.locator("html[data-theme=light]").waitFor();
  assert.equal(await background(app), "rgb(255, 255, 255)");
});

test("it keeps to a narrow frame and the host's height, and can go full screen", async (t) => {
  const hostContext = {
    containerDimensions: { maxHeight: 420 },
    availableDisplayModes: ["inline", "fullscreen"],
  };
  const { app } = await chat(t, {}, { width: 340, hostContext });
  const toggle = async (height) => {
    await app.getByRole("button", { name: "Full screen" }).click();
    await app.waitForFunction((wanted) => innerHeight === wanted, height);
    await assertTidy(app);
  };
  await toggle(800);
  await toggle(420);
  assert.equal(await app.evaluate(() => document.body.scrollWidth), 340);
});

test("a tool error is shown in the server's words", async (t) => {
  const { app } = await chat(t, { id: "nowhere" });
  await app.locator("#blank", { hasText: "nowhere" }).waitFor();
  assert.equal(await app.locator(".card").count(), 0);
});

test("a node that has gone says so, and the picture stays", async (t) => {
  const { app } = await chat(t, {}, { forward: { id: "@shop/since-deleted" } });
  await card(app, "Logout runbook").dblclick();
  assert.match(await app.getByRole("alert").textContent(), /Could not read it.*since-deleted/);
  await app.locator("#notice", { hasText: /Could not go there.*since-deleted/ }).waitFor();
  assert.equal(await app.locator(".card").count(), 5);
});

test("where the host lets it call no tool, it shows descriptions and calls none", async (t) => {
  const { app, calls } = await chat(t, {}, { capabilities: {} });
  await card(app, "Expire by TTL").dblclick();
  assert.equal(await app.locator(".body:not([aria-busy])").textContent(), "Set a TTL.");
  assert.deepEqual(calls, []);
});

test("the wheel scrolls the conversation until the graph is clicked", async (t) => {
  const { tab, app } = await chat(t, {});
  const transform = () => app.evaluate(() => document.getElementById("world").style.transform);
  const fitted = await transform();
  await tab.evaluate(() => (document.body.style.height = "3000px"));
  await tab.mouse.move(20, 200);
  await tab.mouse.wheel(0, 50);
  await tab.waitForFunction(() => scrollY > 0);
  assert.equal(await transform(), fitted);
  await app.locator("#canvas").click({ position: { x: 20, y: 100 } });
  await tab.mouse.wheel(0, 50);
  await app.waitForFunction(
    (was) => document.getElementById("world").style.transform !== was,
    fitted,
  );
});

test("it answers the host's teardown", async (t) => {
  const { tab } = await chat(t, {});
  assert.deepEqual(await tab.evaluate(() => bridge.teardownResource({})), {});
});
