// Makes the runs that the pages are tested on, and opens pages as a visitor would.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

export const { BODYSHOP, CHROMIUM, MODEL = "shipped" } = process.env;
export const MARKUP = "<img src=x onerror=alert(1)>";
export const ROBOT = `${MARKUP}.urdf`;
export const folder = fs.mkdtempSync(path.join(os.tmpdir(), "bodyshop-"));
export const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu"] });

export function bodyshop(status, ...args) {
  const result = spawnSync(BODYSHOP, args, { cwd: folder, encoding: "utf8" });
  assert.equal(result.status, status, result.stderr);
  return result.stdout;
}

// A robot whose names are markup, far down in folders, beside a second robot and a broken file. Its motors are so poor
// that a swap must win.
bodyshop(0, "export", "quadruped", "--format", "urdf", "--out", "made");
const urdf = fs.readFileSync(path.join(folder, "made", "quadruped.urdf"), "utf8");
const inXml = MARKUP.replace("<", "&lt;");
const home = path.join(folder, "a", "long", "way", "down");
fs.mkdirSync(home, { recursive: true });
fs.writeFileSync(path.join(home, ROBOT), urdf.replaceAll("_thigh", inXml).replaceAll("_foot", `_foot${inXml}`));
fs.writeFileSync(path.join(folder, "broken.urdf"), "<robot");
fs.writeFileSync(path.join(folder, "shop.csv"), "model,mass_kg,peak_torque_nm,armature_kgm2,motor_constant_nm_per_sqrt_w\n=Cool(1),0.45,30,0.005,9\n");
const options = ["--model", MODEL, "--effort", "quick", "--no-adapt"];
const task = ["--goal", "energy", "--payload", "1", "--motors", "shop.csv", "--freeze", "foot_size"];
bodyshop(3, "design", path.join(home, ROBOT), "quadruped-small", "broken.urdf", "--out", "run", ...options, ...task);
export const results = JSON.parse(fs.readFileSync(path.join(folder, "run", "results.json")));

after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

// Fails the test on a script error, a dialog, a request to anywhere but the page's own place, or a page that is wider
// than its window.
export async function visit(url, width, use) {
  const page = await browser.newPage({ viewport: { width, height: 760 } });
  const faults = [];
  const isOwn = (address) => [url.split("#")[0], "data:", "blob:"].some((own) => address.startsWith(own));
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => message.type() === "error" && !/Failed to load/.test(message.text()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push("a dialog opened") && dialog.dismiss());
  page.on("request", (request) => isOwn(request.url()) || faults.push(request.url()));
  try {
    await page.goto(url);
    await use(page);
    assert.equal(await page.locator('img[src="x"]').count(), 0);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

export const atBothWidths = (name, run) => [1280, 390].forEach((width) => test(`${name}, at ${width} px`, () => run(width)));

export async function download(page, selector) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.locator(selector).first().click()]);
  return fs.readFileSync(await file.path(), "latin1");
}
