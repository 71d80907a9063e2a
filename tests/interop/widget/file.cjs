// The file that `jarvis graph view` writes, opened from disk.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { assertTidy, background, card, newTab, titles } = require("./picture.cjs");

function written(project) {
  const words = ["graph", "view", "--project", project, "--output", `${project}.html`, "--json"];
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
  for (const key of ["Tab", "Tab"]) await page.keyboard.press(key);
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
  assert.equal(await page.locator(".card").count(), 200);
  assert.equal(await page.locator("#summary").textContent(), "200 nodes · more left out");
  assert.ok(await page.locator(".landmark.retired", { hasText: "Node 7" }).isVisible());
  await page.setViewportSize({ width: 360, height: 600 });
  await assertTidy(page);
});

test("one button leaves only what is retired or stale, and what replaced it", async (t) => {
  const page = await open(t, large);
  const troubled = await titles(page, ".card:is(.retired, .stale)");
  assert.ok(troubled.length > 30);
  await page.locator("#trouble").click();
  await assertTidy(page);
  assert.deepEqual(await titles(page), [...troubled, "Node 200"].sort());
});

test("Find goes to a node and makes it large enough to read", async (t) => {
  const page = await open(t, large);
  await page.keyboard.press("/");
  await page.keyboard.type("n185.md\n");
  assert.equal(await page.locator("h2").textContent(), "Node 185");
  assert.deepEqual(await titles(page, ".card:not(.faded)"), ["Node 185"]);
  const { x, width } = await card(page, "Node 185").boundingBox();
  assert.ok(width > 150 && x > 0 && x + width < 1280);
});
