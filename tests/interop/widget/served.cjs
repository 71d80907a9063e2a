// The graph as a page of a site, which asks its server for texts, neighbours and searches.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { assertLegible, card, newTab, reads } = require("./picture.cjs");

async function open(t, path) {
  const page = await newTab(t, { viewport: { width: 1280, height: 720 } }, process.env.SITE);
  await page.goto(process.env.SITE + path);
  await assertLegible(page);
  return page;
}

test("a node is read from the server, and links to its own page", async (t) => {
  const page = await open(t, "/shop?target=runbook");
  await card(page, "Logout runbook").click();
  await page.getByRole("link", { name: "how" }).click();
  await page.locator(".body code", { hasText: "EXPIRE" }).waitFor();
  const address = (name) => page.getByRole("link", { name }).getAttribute("href");
  assert.equal(await address("Open its page"), "/read/ttl.md");
  assert.equal(await address("Back to shop"), "/");
});

test("Find reaches a memory beyond the 200, whose address then opens it", async (t) => {
  const page = await open(t, "/large");
  await page.getByRole("combobox").fill("word209x");
  await page.getByRole("option", { name: "Node 209" }).click();
  await reads(page, "Node 209");
  await page.reload();
  await reads(page, "Node 209");
  await page.goBack();
  await card(page, "Node 200").waitFor();
});

test("an address opens a memory that is not drawn, however slowly its neighbours arrive", async (t) => {
  const page = await newTab(t, { viewport: { width: 1280, height: 720 } }, process.env.SITE);
  await page.route(/ask=neighbours/, (route) => setTimeout(() => route.continue(), 300));
  await page.goto(`${process.env.SITE}/large#node=@large/n209.md`);
  await reads(page, "Node 209");
});

test("Find quotes the server's hits without Markdown's marks", async (t) => {
  const page = await open(t, "/shop");
  await page.getByRole("combobox").fill("use expire");
  const quote = await page.getByRole("option", { name: "Use EXPIRE" }).innerText();
  assert.doesNotMatch(quote, /`|- Use/);
});
