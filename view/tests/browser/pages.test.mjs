// Redesigns a robot whose names are markup, and uses both pages of that run as a visitor would.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { BODYSHOP, CHROMIUM, MODEL = "shipped" } = process.env;
const MARKUP = "<img src=x onerror=alert(1)>";
const ROBOT = `${MARKUP}.urdf`;

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bodyshop-"));
let browser, server, explorerUrl;

function bodyshop(status, ...args) {
  const result = spawnSync(BODYSHOP, args, { cwd: folder, encoding: "utf8" });
  assert.equal(result.status, status, result.stderr);
}

before(async () => {
  bodyshop(0, "export", "quadruped", "--format", "urdf", "--out", "made");
  const urdf = fs.readFileSync(path.join(folder, "made", "quadruped.urdf"), "utf8");
  const inXml = MARKUP.replace("<", "&lt;");
  fs.writeFileSync(path.join(folder, ROBOT), urdf.replaceAll("_thigh", inXml).replaceAll("_foot", `_foot${inXml}`));
  fs.writeFileSync(path.join(folder, "broken.urdf"), "<robot");
  const options = ["--model", MODEL, "--effort", "quick", "--episodes", "32", "--random-starts", "2"];
  bodyshop(3, "design", ROBOT, "broken.urdf", "--out", "run", ...options);

  server = spawn(BODYSHOP, ["view", "run", "--port", "0"], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  explorerUrl = String(await once(server.stdout, "data", { signal: AbortSignal.timeout(120_000) })).trim();
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu"] });
});

after(async () => {
  server?.kill();
  await browser?.close();
  fs.rmSync(folder, { recursive: true });
});

// Fails the test on a console error, a dialog, or a request to anywhere but the page's own place.
async function visit(url, use) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 700 } });
  const faults = [];
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push("a dialog opened") && dialog.dismiss());
  page.on("request", (request) => [url, "data:"].some((own) => request.url().startsWith(own)) || faults.push(request.url()));
  try {
    await page.goto(url);
    await use(page);
    assert.equal(await page.locator('img[src="x"]').count(), 0);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

const visitReport = (use) => visit(pathToFileURL(path.join(folder, "run", "report.html")).href, use);
const visitExplorer = (use) =>
  visit(explorerUrl, async (page) => {
    await page.locator(".card").nth(1).waitFor();
    await use(page);
  });

// Of the original, whose gait does not depend on what the search found.
const position = async (page) => JSON.parse(await page.locator(".slot").first().getAttribute("data-position"));
const untilSimulated = (page, seconds) =>
  page.waitForFunction((seconds) => parseFloat(document.getElementById("clock").textContent) >= seconds, seconds);
const now = async (page) => parseFloat(await page.textContent("#clock"));

// The pixels of the left and the right half of the picture, away from the line between them.
const halves = (page) =>
  page.evaluate(() => {
    const canvas = document.getElementById("picture");
    const width = Math.floor(canvas.width / 2) - 32;
    const pixels = (x) => canvas.getContext("2d").getImageData(x, 0, width, canvas.height).data;
    return [0, canvas.width - width].map((x) => [...pixels(x).filter((_, at) => at % 28 === 0)]);
  });
const changedShare = (a, b) => a.filter((value, at) => Math.abs(value - b[at]) > 40).length / a.length;

test("the report opens offline, sorts, and keeps names as text", () =>
  visitReport(async (page) => {
    const names = () => page.locator("#robots tbody td:first-child").allTextContents();
    assert.deepEqual(await names(), [ROBOT, "broken.urdf"]);
    await page.getByRole("button", { name: "Robot" }).click();
    await page.getByRole("button", { name: "Robot" }).click();
    assert.deepEqual(await names(), ["broken.urdf", ROBOT]);
    await page.getByRole("button", { name: "Gain" }).click();
    assert.deepEqual(await names(), [ROBOT, "broken.urdf"]);

    assert.ok((await page.locator(".heat").first().textContent()).includes(MARKUP));
    assert.ok(await page.locator("figure img").evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
    const exported = new URL(await page.locator("a.file").evaluate((link) => link.href));
    assert.match(fs.readFileSync(exported, "utf8"), /<robot/);
  }));

test("the iteration slider reshapes the redesign and not the original", () =>
  visitExplorer(async (page) => {
    assert.deepEqual(await page.locator("#robot option").allTextContents(), [ROBOT]);
    await page.keyboard.press("Space");
    await page.getByText("paused").waitFor();
    // The last search began at a random design, far from where it ends.
    await page.selectOption("#start", { index: (await page.locator("#start option").count()) - 1 });
    await page.getByText(`Iteration ${await page.inputValue("#iteration")}`).waitFor();
    const atEnd = await halves(page);
    await page.fill("#iteration", "0");
    await page.getByText(/^Iteration 0/).waitFor();
    const atStart = await halves(page);
    assert.equal(changedShare(atEnd[0], atStart[0]), 0);
    assert.ok(changedShare(atEnd[1], atStart[1]) > 0.002);
  }));

test("a forward command walks the robot, a key steers it, and reset brings it back", () =>
  visitExplorer(async (page) => {
    await untilSimulated(page, 1);
    const [restX] = await position(page);
    assert.ok(Math.abs(restX) < 0.15, `it wandered to ${restX} with no command`);

    await page.locator("#forward").evaluate((slider) => (slider.value = 0.5));
    await untilSimulated(page, (await now(page)) + 4);
    const [walkedX, walkedY] = await position(page);
    assert.ok(walkedX - restX > 0.75, `it only reached ${walkedX}`);
    assert.match(await page.locator(".card .commanded").last().textContent(), /0\.50 m\/s/);

    await page.click("#stop");
    await page.keyboard.down("a");
    await untilSimulated(page, (await now(page)) + 2);
    await page.keyboard.up("a");
    assert.ok((await position(page))[1] - walkedY > 0.3);

    await page.click("#pause");
    await page.click("#reset");
    await page.getByText("0.0 s, paused").waitFor();
    assert.ok(Math.hypot(...(await position(page)).slice(0, 2)) < 0.05);
  }));
