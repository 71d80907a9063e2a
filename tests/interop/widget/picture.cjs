// Opens tabs for the tests, and reads what is drawn in them.

const assert = require("node:assert/strict");
const { after } = require("node:test");
const { launch } = require("../../../ci/chromium.cjs");

const launched = launch();
after(async () => (await launched).close());

/** A tab that fails its test on an error, a breach of the policy, a dialog or a stray request. */
exports.newTab = async (t, options, site = null) => {
  const tab = await (await launched).newPage(options);
  const mishaps = [];
  tab.on("pageerror", (error) => mishaps.push(error.stack));
  tab.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
  tab.on("dialog", (dialog) => mishaps.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  tab.on("request", (request) => {
    const isOwn = request.isNavigationRequest() || new URL(request.url()).origin === site;
    if (!isOwn) mishaps.push(request.url());
  });
  t.after(async () => {
    await tab.close();
    assert.deepEqual(mishaps, []);
  });
  return tab;
};

exports.card = (page, title) => page.locator(".card", { hasText: title });

exports.titles = async (page, selector = ".card") =>
  (await page.locator(`${selector} .name`).allTextContents()).sort();

/** Waits until every card is in the frame, then checks that none lies on another. */
exports.assertTidy = async (page) => {
  await page.waitForFunction(() => {
    const frame = document.getElementById("canvas").getBoundingClientRect();
    const boxes = [...document.querySelectorAll(".card")].map((c) => c.getBoundingClientRect());
    return (
      boxes.length &&
      boxes.every(
        ({ left, right, top, bottom }) =>
          left >= frame.left && right <= frame.right && top >= frame.top && bottom <= frame.bottom,
      )
    );
  });
  const boxes = await page
    .locator(".card")
    .evaluateAll((cards) => cards.map((card) => card.getBoundingClientRect().toJSON()));
  const overlap = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.deepEqual(
    boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b))),
    [],
  );
};

exports.background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

exports.reads = (page, title) =>
  page.getByRole("heading", { name: title, level: 2, exact: true }).waitFor();

/** Checks that the cards' text is large enough to read. */
exports.assertLegible = async (page) => {
  await exports.assertTidy(page);
  const size = await page.locator(".card .name").first().evaluate((name) => {
    const scale = name.getBoundingClientRect().width / name.offsetWidth;
    return scale * parseFloat(getComputedStyle(name).fontSize);
  });
  assert.ok(size >= 8.5, `The text is ${size} pixels high.`);
};
