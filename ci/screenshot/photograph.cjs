// node photograph.cjs PAGE TITLE PICTURE: opens the page, clicks that node and takes the picture.

const { pathToFileURL } = require("node:url");
const { launch } = require("../chromium.cjs");

async function photograph(file, title, path) {
  const browser = await launch();
  const viewport = { width: 1360, height: 590 };
  const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5, colorScheme: "light" });
  await page.goto(pathToFileURL(file).href);
  await page.locator(".card", { hasText: title }).click();
  await page.mouse.move(0, 0);
  await page.screenshot({ path, animations: "disabled" });
  await browser.close();
}

photograph(...process.argv.slice(2));
