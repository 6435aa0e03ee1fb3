// Usage: node browse.cjs REPORT FILE ID [SCREENSHOT]
// Opens a file of the report in Chromium, selects a mutant, turns a filter, and prints what it saw as JSON.
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function browse(report, file, id, screenshot) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 1280, height: 960 }, offline: true });
  const seen = { errors: [], requests: [] };
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && seen.errors.push(message.text()));
  page.on("request", (request) => seen.requests.push(request.url()));
  await page.goto(pathToFileURL(report).href);
  await page.getByRole("link", { name: file }).first().click();
  const marks = page.locator("svg[data-mutant-id]");
  await marks.first().waitFor();
  seen.source = await page.locator("mte-file code").innerText();
  seen.marksAtFirst = await marks.count();
  if (!screenshot) {
    await page.locator("label", { hasText: "Killed" }).click();
    seen.marksWithKilled = await marks.count();
  }
  await page.locator(`svg[data-mutant-id="${id}"]`).click();
  if (screenshot) await page.screenshot({ path: screenshot, animations: "disabled" });
  await page.getByTestId("btnReadMoreToggle").click();
  seen.drawer = await page.locator("mte-drawer-mutant").ariaSnapshot();
  seen.injected = await page.evaluate(() => window.injected ?? false);
  await browser.close();
  console.log(JSON.stringify(seen));
}

browse(...process.argv.slice(2));
