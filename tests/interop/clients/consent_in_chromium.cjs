// Answers the consent page as a person would, and prints what the client's redirect received.
// Usage: node consent_in_chromium.cjs AUTHORIZATION_URL, with a Jarvis token on stdin.

const { createServer } = require("node:http");
const { once } = require("node:events");
const { launch } = require("../../../ci/chromium.cjs");

async function main() {
  const token = require("node:fs").readFileSync(0, "utf8");
  const client = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(client, "listening");
  const redirect = `http://127.0.0.1:${client.address().port}/callback`;
  const address = new URL(process.argv[2]);
  address.searchParams.set("redirect_uri", redirect);

  const browser = await launch();
  const page = await browser.newPage();
  const blocked = [];
  page.on("console", (message) => /Policy/.test(message.text()) && blocked.push(message.text()));
  async function press(name) {
    await page.getByRole("button", { name }).click();
    await page.waitForURL(`${redirect}?*`);
    return Object.fromEntries(new URL(page.url()).searchParams);
  }

  await page.goto(address.href);
  const denied = await press("Deny");
  await page.goto(address.href);
  await page.getByLabel("Your Jarvis token").fill("wrong");
  await page.keyboard.press("Enter");
  const problem = await page.getByRole("alert").textContent();
  await page.getByLabel("Your Jarvis token").fill(token);
  const allowed = await press("Allow");
  console.log(JSON.stringify({ redirect, denied, problem, allowed, blocked }));
  await browser.close();
  client.close();
}

main();
