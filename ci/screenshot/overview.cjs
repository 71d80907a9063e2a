// node overview.cjs LINK PICTURE: signs in with the link, and takes a picture of where it leads.

const { launch } = require("../chromium.cjs");

async function photograph(link, path) {
  const browser = await launch();
  const viewport = { width: 1200, height: 880 };
  const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5, colorScheme: "light" });
  await page.goto(link);
  await page.getByRole("heading", { name: "Hard rules in force" }).waitFor();
  await page.screenshot({ path });
  await browser.close();
}

photograph(...process.argv.slice(2));
