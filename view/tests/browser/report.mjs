import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { MARKUP, MODEL, ROBOT, atBothWidths, bodyshop, download, folder, results, visit } from "./runs.mjs";

// The report is passed on as one file.
fs.copyFileSync(path.join(folder, "run", "report.html"), path.join(folder, "alone.html"));
const address = (...names) => pathToFileURL(path.join(folder, ...names)).href;
const report = address("alone.html");

atBothWidths("the report leads with the plain result, the task and every trade-off", (width) =>
  visit(report, width, async (page) => {
    assert.match(await page.textContent(".robot .lead"), /^\d+% less energy, [\d.]+% of it from the hardware; falls \d+% → \d+%; .*→/);
    const header = await page.textContent("header");
    assert.ok(/1 kg/.test(header) && /foot_size/.test(header) && !/false discovery|paired/.test(header), header);
    assert.match(await page.textContent("#robots tbody tr"), /\+[\d.]+%.*→ [\d.]+ W/s);
    const measured = await page.locator(".panel", { hasText: "Measured over" }).first().textContent();
    for (const figure of ["retuned", "motor heat", "tracking error", "falls", "mass"]) assert.ok(measured.includes(figure), figure);
  }));

atBothWidths("it lists every change before and after, with a drawing and the motors' envelopes", (width) =>
  visit(report, width, async (page) => {
    const section = page.locator(".robot").first();
    const rows = (title) => section.locator(".panel", { hasText: title }).locator("tr:has(td)").allTextContents();
    const listed = [...(await rows("Changes to the hardware")), ...(await rows("Changes to the controller"))];
    assert.equal(listed.length, results[0].changes.length);
    assert.ok(listed.every((row) => row.includes("→")) && listed.some((row) => row.includes(MARKUP)));
    assert.ok((await section.locator(".drawing .length").count()) >= 4);
    assert.equal(await section.locator(".plot", { hasText: "its rating" }).count(), 3);
    const csv = await download(page, 'a[download="parts.csv"]');
    assert.equal(csv.trim().split("\n").length, 1 + listed.length);
    assert.ok(csv.includes("'=Cool(1)") && !csv.includes(",=Cool"));
  }));

atBothWidths("it holds the whole result", (width) =>
  visit(report, width, async (page) => {
    const archive = await download(page, 'a[download$=".zip"]');
    for (const ending of [".urdf", "_redesign.profile.toml", ".scene.xml"]) assert.ok(archive.includes(ending), ending);
    assert.ok(archive.includes(fs.readFileSync(path.join(folder, "run", results[0].policy), "latin1")));
  }));

atBothWidths("it sorts, names robots briefly, and hides no robot behind a caption", (width) =>
  visit(report, width, async (page) => {
    const names = () => page.locator("#robots tbody td:first-child").allTextContents();
    assert.deepEqual(await names(), [ROBOT, "quadruped-small", "broken.urdf"]);
    await page.getByRole("button", { name: "Robot" }).click();
    await page.getByRole("button", { name: "Robot" }).click();
    assert.deepEqual(await names(), ["quadruped-small", "broken.urdf", ROBOT]);
    await page.getByRole("button", { name: "Gain" }).click();
    assert.equal((await names())[2], "broken.urdf");
    for (const heading of await page.locator("h2, #robots td:first-child").all()) assert.ok((await heading.boundingBox()).height < 90);
    const [caption, picture] = await Promise.all(["figcaption", "figure img"].map((it) => page.locator(it).first().boundingBox()));
    assert.ok(caption.y + caption.height <= picture.y);
    assert.equal(await page.locator("details.more[open]").count(), 0);
  }));

atBothWidths("a link opens its robot on a fresh load, by a name that is not its position", async (width) => {
  const anchor = path.basename(path.dirname(results[1].file));
  fs.writeFileSync(path.join(folder, "closed.html"), fs.readFileSync(path.join(folder, "alone.html"), "utf8").replaceAll('" open>', '">'));
  await visit(`${address("closed.html")}#${anchor}`, width, async (page) => {
    assert.deepEqual(await page.locator(".robot[open] h2").allTextContents(), ["quadruped-small"]);
  });
});

// Two methods are enough for a page, so a quick experiment is stored as the slow one.
bodyshop(0, "compare", "quadruped", "--model", MODEL, "--experiments", "critics", "--critic", `same=${MODEL}`, "--random-starts", "2", "--out", "compared");
const findings = path.join(folder, "compared", "findings.json");
fs.writeFileSync(findings, fs.readFileSync(findings, "utf8").replace('"critics"', '"methods"'));
bodyshop(0, "compare", "quadruped", "--model", MODEL, "--experiments", "methods", "--critic", `same=${MODEL}`, "--random-starts", "2", "--out", "compared");

atBothWidths("a comparison names its winner against the unchanged robot, and its methods on the axis", (width) =>
  visit(address("compared", "report.html"), width, async (page) => {
    assert.match(await page.textContent(".lead"), /(vgds|penalty-only) does best, and (beats|loses to|is level with) the unchanged robot/);
    assert.ok(await page.locator("th", { hasText: "over the unchanged" }).count());
    assert.ok(await page.locator("svg text[transform]", { hasText: "penalty-only" }).count());
  }));

bodyshop(0, "sweep", "quadruped", "--model", MODEL, "--vary", "shank=180..240", "--points", "3", "--episodes", "16", "--out", "swept");

atBothWidths("a sweep shows its curves and its front", (width) =>
  visit(address("swept", "report.html"), width, async (page) => {
    assert.match(await page.textContent(".lead"), /^Least power: /);
    assert.equal(await page.locator(".plot", { hasText: "against shank" }).count(), 3);
    assert.equal(await page.locator(".plot", { hasText: "the front" }).count(), 1);
    assert.equal(await download(page, "a.file"), fs.readFileSync(path.join(folder, "swept", "sweep.csv"), "latin1"));
  }));
