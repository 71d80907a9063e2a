// Double-clicks a button of the consent page, and prints what the client received each time.
// Usage: node double_click_in_chromium.cjs AUTHORIZATION_URL BUTTON, with a Jarvis token on stdin.

const { createServer } = require("node:http");
const { once } = require("node:events");
const { randomBytes } = require("node:crypto");
const { setTimeout: sleep } = require("node:timers/promises");
const { launch } = require("../../../ci/chromium.cjs");

const GAPS = [30, 45, 60, 80, 100, 120, 140, 160, 180, 200]; // ms between the clicks

async function main() {
  const token = require("node:fs").readFileSync(0, "utf8");
  let trial;
  // The client is slow to answer, so the consent page is still there for the second click.
  const client = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    if (pathname === "/callback") trial.received.push(Object.fromEntries(searchParams));
    for (let waited = 0; trial.sent < 2 && waited < 5000; waited += 20) await sleep(20);
    await sleep(100);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(client, "listening");
  const redirect = `http://127.0.0.1:${client.address().port}/callback`;
  const address = new URL(process.argv[2]);
  address.searchParams.set("redirect_uri", redirect);

  const browser = await launch();
  const trials = [];
  for (const gap of GAPS) {
    trial = { gap, sent: 0, received: [] };
    // An address of its own for each trial, as a tunnel reports it, for the rate limit's sake.
    const from = { "X-Forwarded-For": `2001:db8::${randomBytes(2).toString("hex")}` };
    const page = await browser.newPage({ extraHTTPHeaders: from });
    page.on("request", (request) => request.method() === "POST" && trial.sent++);
    await page.goto(address.href);
    await page.getByLabel("Your Jarvis token").fill(token);
    await page.getByRole("button", { name: process.argv[3] }).hover();
    const arrived = page.waitForEvent("framenavigated");
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      await sleep(gap);
    }
    await arrived;
    trials.push({ ...trial, endedAt: page.url().split("?")[0] });
    await page.close();
  }
  console.log(JSON.stringify({ redirect, trials }));
  await browser.close();
  client.close();
}

main();
