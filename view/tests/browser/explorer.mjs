import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { BODYSHOP, MODEL, ROBOT, atBothWidths, bodyshop, browser, download, folder, results, visit } from "./runs.mjs";

let server;
async function serve(run, port) {
  server = spawn(BODYSHOP, ["view", run, "--port", port], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  return String(await once(server.stdout, "data", { signal: AbortSignal.timeout(120_000) })).trim();
}
const stop = () => server.kill("SIGKILL") && once(server, "exit");

// A search from a random design ends far from where it begins. The folder has moved since.
const options = ["--model", MODEL, "--effort", "quick", "--episodes", "32", "--random-starts", "2", "--no-adapt"];
bodyshop(0, "design", "quadruped-large", "--out", "made-here", ...options);
fs.renameSync(path.join(folder, "made-here"), path.join(folder, "other"));
const url = await serve("run", "0");
after(() => server.kill("SIGKILL"));

const restart = async (run) => {
  await stop();
  await serve(run, new URL(url).port);
};
const walking = (page) => page.locator(".card").nth(1).waitFor();
const explore = (width, use, hash = "") => visit(url + hash, width, async (page) => use(await walking(page).then(() => page)));
const untilText = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor({ state: "attached" });
const anchorOf = (result) => path.basename(path.dirname(result.file));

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

atBothWidths("the explorer opens walking, a key steers it, and a paused reset leaves it at rest", (width) =>
  explore(width, async (page) => {
    assert.deepEqual(await page.locator("#robot option").allTextContents(), [ROBOT, "quadruped-small"]);
    await untilSimulated(page, 3);
    const [walkedX, walkedY] = await position(page);
    assert.ok(walkedX > 0.5, `it only reached ${walkedX}`);
    assert.match(await page.locator(".card .facts").last().textContent(), /[1-9][\d.]* W/);

    await page.click("#stop");
    await page.keyboard.down("a");
    await untilSimulated(page, (await now(page)) + 2);
    await page.click("#pause");
    await page.keyboard.up("a");
    assert.ok((await position(page))[1] - walkedY > 0.3);

    await page.click("#reset");
    await untilText(page, "#clock", /^0.0 s, paused/);
    assert.ok(Math.hypot(...(await position(page)).slice(0, 2)) < 0.05);
    assert.deepEqual(await page.locator(".card .real").first().locator("td").allTextContents(), ["0.00 m/s", "0.00 m/s", "0.00 rad/s"]);
  }));

atBothWidths("a variable's slider reshapes the result alone, and that design can be saved", (width) =>
  explore(width, async (page) => {
    await page.click("#pause");
    await untilText(page, "#clock", "paused");
    await page.waitForTimeout(1500); // for the still frame, which is larger
    const before = await halves(page);
    const longest = await page.locator('input[name="shank"]').evaluate((slider) => {
      slider.value = Math.floor(slider.max);
      slider.dispatchEvent(new Event("input"));
      return slider.valueAsNumber;
    });
    await untilText(page, ".card .name", "What if");
    assert.match(await page.textContent("#prediction"), /score [+-][\d.]+%/);
    assert.match(await page.textContent("#differences"), new RegExp(`shank [\\d.]+ → ${longest} mm`));
    const reshaped = await halves(page);
    assert.ok(changedShare(before[0], reshaped[0]) === 0 && changedShare(before[1], reshaped[1]) > 0.0005);

    assert.ok((await download(page, "#save")).includes(".policy.onnx"));
    await untilText(page, "#saved", "Saved as");
    const [, file] = (await page.textContent("#saved")).match(/Saved as (\S+)/);
    const { variables } = JSON.parse(bodyshop(0, "inspect", path.join("run", file), "--json"));
    assert.ok(Math.abs(variables.find(({ name }) => name === "shank").value - longest) < 0.01);
  }));

atBothWidths("a link names one robot, and a reload keeps it", (width) =>
  explore(width, async (page) => {
    await page.selectOption("#robot", "quadruped-small");
    await page.locator(`#file[href*="${anchorOf(results[1])}"]`).waitFor();
    await page.reload();
    await walking(page);
    assert.equal(await page.inputValue("#robot"), "quadruped-small");
    assert.ok((await download(page, "#file")).includes(path.basename(results[1].file)));
  }));

atBothWidths("a stalled server is named, and after a restart every word belongs to the robot shown", (width) =>
  explore(width, async (page) => {
    const summary = await page.textContent("#summary");
    server.kill("SIGSTOP");
    await untilText(page, "#message", "not answering");
    await stop();
    await untilText(page, "#message", "has stopped");
    await page.selectOption("#robot", "quadruped-small");
    await page.selectOption("#robot", ROBOT);
    await serve("run", new URL(url).port);
    await page.locator(`#file[href*="${anchorOf(results[0])}"]`).waitFor();
    assert.equal(await page.textContent("#summary"), summary);

    await restart("other");
    await page.locator('#file[href*="quadruped-large"]').waitFor();
    assert.deepEqual(await page.locator("#robot option").allTextContents(), ["quadruped-large"]);
    assert.notEqual(await page.textContent("#summary"), summary);

    // The slider says what has changed, and a search that was not chosen is no redesign.
    await page.selectOption("#start", { index: 1 });
    await page.fill("#iteration", "0");
    await untilText(page, "#iterate", /^Iteration 0/);
    assert.match(await page.textContent("#differences"), /\w+ -?[\d.]+ → -?[\d.]+ mm/);
    assert.equal(await page.locator(".card .name").last().textContent(), "Candidate, not exported");
    await restart("run");
  }));

test("a fifth tab is told to wait", async () => {
  const pages = [];
  for (let tab = 0; tab < 5; tab++) {
    const page = await browser.newPage({ viewport: { width: 390, height: 300 } });
    pages.push(page);
    page.setDefaultTimeout(120_000);
    await page.goto(url);
    await (tab < 4 ? walking(page) : untilText(page, "#message", "4 other tabs"));
  }
  await pages.shift().close();
  await walking(pages[3]);
  await Promise.all(pages.map((page) => page.close()));
});
