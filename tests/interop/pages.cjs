// The pages in Chromium. SIGN_IN is the link that `jarvis serve` printed, and TOKEN a teammate's.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { launch } = require("../../ci/chromium.cjs");

const { SIGN_IN, TOKEN } = process.env;
const SITE = new URL(SIGN_IN).origin;
const TABS = ["", "/memories", "/memories?q=redis", "/findings", "/changes", "/use", "/use?list=unused", "/notes", "/note?key=long", "/handoffs"];
const VIEWS = ["", "/blame", "/history", "/code"];

let browser, owner, addresses;
const complaints = [];

async function open(options = {}) {
  const page = await (await browser.newContext({ storageState: owner, ...options })).newPage();
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(`A script ran: ${dialog.message()}`));
  page.on("console", (said) => said.type() === "error" && complaints.push(said.text()));
  page.on("request", (sent) => sent.url().startsWith(SITE) || complaints.push(sent.url()));
  return page;
}

/** Presses Tab until the element that reads so has the focus, and checks that the focus shows. */
async function tabTo(page, text) {
  for (let presses = 0; presses < 80; presses++) {
    await page.keyboard.press("Tab");
    const [words, outline] = await page.evaluate(() => {
      const held = document.activeElement;
      return [held.ariaLabel ?? held.innerText, getComputedStyle(held).outlineStyle];
    });
    if (words.startsWith(text) && words.length < 100) return assert.equal(outline, "solid");
  }
  assert.fail(`Tab never reaches "${text}"`);
}

const enter = (page) => Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);

before(async () => {
  browser = await launch();
  const page = await open();
  await page.goto(SIGN_IN);
  assert.equal(page.url(), `${SITE}/p/shop`);
  owner = await page.context().storageState();
  await page.goto(`${SITE}/p/shop/find/wide`);
  const memory = page.url();
  addresses = [...TABS.map((tab) => `${SITE}/p/shop${tab}`), ...VIEWS.map((view) => memory + view)];
});

after(() => browser.close());

test("a teammate signs in, searches, reads and signs out by keyboard alone", async () => {
  const page = await open({ storageState: undefined });
  await page.goto(`${SITE}/p/shop#rules`);
  await page.waitForFunction(() => document.activeElement.name === "token");
  await page.keyboard.type(TOKEN);
  await enter(page);
  assert.equal(page.url(), `${SITE}/p/shop#rules`);
  await tabTo(page, "Search memories");
  await page.keyboard.type("redis");
  await enter(page);
  await tabTo(page, "Skip to the content");
  await page.keyboard.press("Enter");
  await tabTo(page, "Sessions live in Redis");
  await enter(page);
  await tabTo(page, "Sessions live in Postgres");
  await enter(page);
  await tabTo(page, "History");
  await enter(page);
  assert.match(await page.title(), /^Sessions live in Postgres · history/);
  await page.goBack();
  await tabTo(page, "Sign out");
  await enter(page);
  await page.goto(`${SITE}/p/shop`);
  assert.match(await page.title(), /^Sign in/);
});

/** Runs in the page. Lists the texts whose contrast is under the 4.5 that WCAG asks for. */
function faintTexts() {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
      const share = channels(colour)[at] / 255;
      return sum + weight * (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
    }, 0.05);
  const ground = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour).length === 3 ? colour : ground(element.parentElement);
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());
  return [...document.querySelectorAll("body *")]
    .filter((element) => {
      const ratio = luminance(getComputedStyle(element).color) / luminance(ground(element));
      return hasText(element) && Math.max(ratio, 1 / ratio) < 4.5;
    })
    .map((element) => element.outerHTML);
}

test("every page fits a phone, and can be read in the light and in the dark", async () => {
  const [page, grounds] = [await open({ viewport: { width: 320, height: 640 } }), new Set()];
  for (const address of addresses) {
    await page.goto(address);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320, address);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      assert.deepEqual(await page.evaluate(faintTexts), [], `${colorScheme} ${address}`);
      grounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    }
  }
  assert.equal(grounds.size, 2);
});

test("a memory leads into the graph, and the graph back to a memory", async () => {
  const page = await open();
  await page.goto(`${SITE}/p/shop/find/redis`);
  await page.getByRole("link", { name: "In the graph" }).click();
  await page.locator(".card", { hasText: "Sessions live in Postgres" }).click();
  await page.locator("#reader", { hasText: "Rows outlast a failover." }).waitFor();
  await page.locator('#reader a[href*="/memories/"]').click();
  await page.getByRole("heading", { name: "Sessions live in Postgres", level: 1 }).waitFor();
  await page.goBack();
  await page.locator("#reader", { hasText: "Rows outlast a failover." }).waitFor();
});

test("all the while, no memory ran a script or loaded anything, and nothing was refused", () => {
  assert.deepEqual(complaints, []);
});

test("the content security policy stops a script that gets into a page", async () => {
  const page = await open();
  await page.goto(`${SITE}/p/shop`);
  await assert.rejects(page.addScriptTag({ content: "1" }), /Content Security Policy/);
});
