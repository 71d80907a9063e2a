// The file that `jarvis graph view` writes, opened from disk.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { assertLegible, assertTidy, background, card, newTab, reads, titles } = require("./picture.cjs");

const WIDGET = `${__dirname}/../../../mcp_readonly/jarvis_mcp/widget`;

function written(project, ...more) {
  const file = `${project}${more.length}.html`;
  const words = ["graph", "view", ...more, "--project", project, "--output", file, "--json"];
  return pathToFileURL(JSON.parse(execFileSync("jarvis", words)).path).href;
}
const [shop, large] = [written("shop"), written("large")];

async function open(t, url, options) {
  const page = await newTab(t, { viewport: { width: 1280, height: 720 }, ...options });
  await page.goto(url);
  await assertTidy(page);
  return page;
}

test("a stale node says why, step by step, and each step can be followed", async (t) => {
  const page = await open(t, shop);
  await card(page, "Logout runbook").click();
  const steps = await page.locator(".cause :is(.relation, .name)").allTextContents();
  assert.deepEqual(steps, [
    ...["derived from", "Expire by TTL"],
    ...["rests on", "Sessions live in Redis"],
    ...["reversed by", "Sessions live in Postgres"],
  ]);
  await page.locator(".cause button").first().click();
  assert.equal(await page.locator(".body code").textContent(), "EXPIRE");
});

test("markup in a title or a body stays text", async (t) => {
  const page = await open(t, shop);
  await card(page, "</script><b>bold</b>").click();
  assert.match(await page.locator(".body").textContent(), /^<img src=x onerror=alert\(1\)>/);
  assert.equal(await page.locator("img, b, a").count(), 0);
});

test("it pans, zooms about the pointer and fits, and a drag is no click", async (t) => {
  const page = await open(t, shop);
  const box = () => card(page, "in Redis").boundingBox();
  const near = (a, b) => assert.ok(Math.abs(a - b) < 2, `${a} is not ${b}`);
  const fitted = await box();
  await page.mouse.move(fitted.x + 5, fitted.y + 5);
  await page.mouse.down();
  await page.mouse.move(fitted.x + 105, fitted.y + 55, { steps: 4 });
  await page.mouse.up();
  near((await box()).x, fitted.x + 100);
  assert.ok(await page.locator("#reader").isHidden());

  await page.mouse.wheel(0, -100);
  await page.waitForFunction(
    (width) => document.querySelector(".card").getBoundingClientRect().width > width + 1,
    fitted.width,
  );
  near((await box()).x, fitted.x + 99);
  await page.getByRole("button", { name: "Fit to view" }).click();
  assert.deepEqual(await box(), fitted);
});

test("the keyboard alone reaches a node, reads it and comes back", async (t) => {
  const page = await open(t, shop);
  const focused = () => page.evaluate(() => document.activeElement.getAttribute("aria-label"));
  for (const key of ["Tab", "Tab", "Tab"]) await page.keyboard.press(key);
  assert.equal(await focused(), "Sessions live in Redis, decision, reversed");
  await page.keyboard.press("ArrowRight");
  const next = await focused();
  assert.match(next, /^(Expire by TTL, rule, stale|Sessions live in Postgres, decision, active)$/);
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("h2").textContent(), next.split(",")[0]);
  await page.getByRole("button", { name: "Close" }).focus();
  await page.keyboard.press("Escape");
  assert.ok(await page.locator("#reader").isHidden());
  assert.equal(await focused(), next);
});

test("the legend picks out a kind", async (t) => {
  const page = await open(t, shop);
  await page.locator("#kinds button", { hasText: "decision" }).click();
  assert.deepEqual(await titles(page, ".card:not(.faded)"), [
    "Sessions live in Postgres",
    "Sessions live in Redis",
  ]);
});

test("a team's own kind and relation are drawn, and so is another project's node", async (t) => {
  const page = await open(t, written("ops"));
  assert.equal(await card(page, "Eviction").locator(".emblem").textContent(), "R");
  assert.ok((await page.locator(".label.stale").allTextContents()).includes("arises from"));
  await card(page, "Expire by TTL").click();
  assert.equal(await page.locator(".place").textContent(), "@shop/ttl.md");
  assert.equal(await page.locator(".body code").textContent(), "EXPIRE");
});

test("the theme follows the system", async (t) => {
  const page = await open(t, shop, { colorScheme: "light" });
  const light = await background(page);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(page), light);
});

test("200 nodes fit without overlap, wide or narrow, and it says that there are more", async (t) => {
  const page = await open(t, large);
  await page.getByRole("button", { name: "Overview" }).click();
  await page.getByRole("button", { name: "Show all 200" }).click();
  await assertTidy(page);
  assert.equal(await page.locator(".card").count(), 200);
  assert.equal(await page.locator("#summary").textContent(), "200 nodes · more left out");
  assert.ok(await page.locator(".landmark.retired", { hasText: "Node 7" }).isVisible());
  await page.setViewportSize({ width: 360, height: 600 });
  await assertTidy(page);
});

test("a large project opens on as much of what needs attention as can be read", async (t) => {
  for (const width of [1280, 360]) {
    const page = await open(t, large, { viewport: { width, height: 720 } });
    await assertLegible(page);
    assert.match(await page.locator("#summary").textContent(), /^Retired or stale: \d+ of \d+/);
    assert.deepEqual(await titles(page, ".card:not(.stale)"), ["Node 200", "Node 7"]);
    await page.locator("#all").click();
    assert.ok((await titles(page, ".card.stale")).length > 30);
  }
});

test("a chosen node opens among as many of its neighbours as can be read", async (t) => {
  const page = await open(t, written("large", "n7"));
  await assertLegible(page);
  assert.deepEqual(await titles(page, ".card.root"), ["Node 7"]);
});

test("Find reaches every memory by its text, whatever is drawn", async (t) => {
  const page = await open(t, large);
  const beyond = await page.evaluate(() => JSON.parse(data.textContent).others.at(-1).title);
  await page.locator("#kinds button").first().click();
  await page.keyboard.press("/");
  await page.keyboard.type(`word${beyond.split(" ")[1]}x`);
  assert.match(await page.getByRole("option").textContent(), /^Node \d+.*It says word/);
  await page.keyboard.press("Enter");
  await reads(page, beyond);
  await assertLegible(page);
  await page.getByRole("combobox").fill("nowhere");
  assert.match(await page.locator("#remark").textContent(), /^None found/);
});

test("links in a text are followed, and Back, Forward and a reload find the place", async (t) => {
  const page = await open(t, shop);
  await card(page, "Logout runbook").click();
  assert.equal(await page.locator("a.outside").getAttribute("target"), "_blank");
  await page.getByRole("link", { name: "how" }).click();
  await reads(page, "Expire by TTL");
  assert.deepEqual(await page.locator(".properties > *").allTextContents(), ["owner", "ops"]);
  await page.getByRole("button", { name: "Show its neighbours" }).click();
  await page.reload();
  await reads(page, "Expire by TTL");
  assert.equal(await page.locator(".card").count(), 4);
  for (const _ of ["before the neighbours", "before the link"]) await page.goBack();
  await reads(page, "Logout runbook");
  assert.equal(await page.locator(".card").count(), 5);
  await page.goBack();
  await page.locator("#reader").waitFor({ state: "hidden" });
  await page.goForward();
  await reads(page, "Logout runbook");
});

test("a retired memory leads to what replaced it", async (t) => {
  const page = await open(t, shop);
  await card(page, "in Redis").click();
  await page.locator(".cause button", { hasText: "reversed by" }).click();
  await reads(page, "Sessions live in Postgres");
});

test("an address that names no node says so, and opens as usual", async (t) => {
  const page = await open(t, `${shop}#node=id:0`);
  assert.match(await page.locator("#notice").textContent(), /not in this graph/);
});

test("HTML that the renderer would never give is made harmless too", async (t) => {
  const page = await newTab(t);
  const given = '<a href="javascript:x" onclick="x" id="find">a</a><img src=x><svg><a>b</a></svg>';
  for (const name of ["elements", "text"]) await page.addScriptTag({ path: `${WIDGET}/${name}.js` });
  const made = await page.evaluate((text) => html("p", {}, elementsOf(text)).innerHTML, given);
  assert.equal(made, "<a>a</a>b");
});
