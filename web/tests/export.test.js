import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { currentStep } from "../tools/site.js";
import {
  choose,
  click,
  download,
  longProgram,
  openFile,
  press,
  regscope,
  visit,
} from "./support.js";

const awkward = await readFile(
  new URL("../../crates/export/tests/awkward-names.json", import.meta.url),
);
const fromTrace = (trace, ...options) => regscope(["trace", "-", ...options], trace);
const pngSize = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];
const svgSize = (svg) =>
  svg
    .match(/width="(\d+)" height="(\d+)"/)
    .slice(1)
    .map(Number);

async function saved(page, action) {
  const [file] = await Promise.all([page.waitForEvent("download"), action()]);
  return { name: file.suggestedFilename(), path: await file.path() };
}

async function openDialog(page) {
  await choose(page, "Export", "More options…");
  await page.getByRole("dialog", { name: "Export a figure" }).waitFor();
}

visit("each export equals the command line's, and is fetched only when asked for", async (page) => {
  const fetched = () => page.evaluate(() => performance.getEntries().map((entry) => entry.name));
  await press(page, "s");
  const trace = await download(page, "Trace");
  assert.doesNotMatch(String(await fetched()), /exporter/);
  for (const [title, format] of [
    ["CSV", "csv"],
    ["Perfetto", "perfetto"],
    ["c1visualizer", "c1"],
  ]) {
    assert.equal(await download(page, title), fromTrace(trace, "--format", format), title);
  }
  const step = String(await currentStep(page));
  for (const [tab, view, titles] of [
    ["Timeline", "timeline", ["SVG", "TikZ"]],
    ["Control flow", "cfg", ["SVG", "DOT"]],
    ["Interference", "interference", ["SVG", "TikZ", "DOT"]],
  ]) {
    await click(page, tab, "tab");
    for (const title of titles) {
      const options = ["--format", title.toLowerCase(), "--view", view, "--step", step];
      assert.equal(await download(page, title), fromTrace(trace, ...options), `${title} ${view}`);
    }
  }
});

visit("Chromium opens an SVG alone, with its fonts and with names as text", async (page) => {
  await openFile(page, "awkward.json", awkward);
  const svg = await download(page, "SVG");
  const alone = await page.context().newPage();
  await alone.route("**/alone.svg", (it) =>
    it.fulfill({ contentType: "image/svg+xml", body: svg }),
  );
  await alone.goto(new URL("alone.svg", page.url()).href);
  const { text, fonts } = await alone.evaluate(async () => ({
    text: [...document.querySelectorAll("text")].map((line) => line.textContent).join(" "),
    fonts: [...(await document.fonts.ready)].map((font) => font.status),
  }));
  for (const name of ["<a&b>", "\"q'", "50%_x", "b\\n{}", "=1+1", "变量é"]) {
    assert.ok(text.includes(name), name);
  }
  assert.deepEqual(fonts, ["loaded", "loaded", "loaded"]);
});

visit("the dialog previews a figure and saves it as PNG at a scale", async (page) => {
  const trace = await download(page, "Trace");
  await openDialog(page);
  await page.getByRole("spinbutton", { name: "Step", exact: true }).fill("");
  await page.getByLabel("To instruction").fill("8");
  await page.getByLabel("Time runs across").check();
  await page.getByLabel("Format").selectOption("png");
  await page.getByLabel("Scale").fill("3");
  const size = svgSize(fromTrace(trace, "--format", "svg", "--across", "--range", "0..8"));
  const preview = await page.getByAltText("A preview").evaluate(async (image) => {
    await image.decode();
    return [image.naturalWidth, image.naturalHeight];
  });
  assert.deepEqual(preview, size);
  const { name, path } = await saved(page, () => click(page, "Download"));
  assert.equal(name, "main-timeline.png");
  assert.deepEqual(
    pngSize(await readFile(path)),
    size.map((side) => 3 * side),
  );
});

visit("frames come as a zip of numbered files", async (page) => {
  const trace = await download(page, "Trace");
  await openDialog(page);
  await page.getByRole("spinbutton", { name: "Step", exact: true }).fill("9");
  await page.getByLabel("Frames up to step").fill("11");
  const { path } = await saved(page, () => click(page, "Download"));
  const zip = await readFile(path, "utf8");
  assert.deepEqual(
    [...new Set(zip.match(/timeline-\d+\.svg/g))],
    ["timeline-009.svg", "timeline-010.svg", "timeline-011.svg"],
  );
  assert.ok(zip.includes(fromTrace(trace, "--format", "svg", "--step", "10")));
});

visit("a picture too large is refused with advice, and a range lets it through", async (page) => {
  await openFile(page, "long.tac", longProgram(3000));
  await choose(page, "Export", "SVG");
  await page
    .getByRole("alert")
    .getByText(/too large.*range/)
    .waitFor();
  await openDialog(page);
  await page.getByLabel("To instruction").fill("40");
  assert.equal(await page.getByRole("dialog").getByRole("alert").textContent(), "");
  await page.getByAltText("A preview").waitFor();
});

visit("the smallest trace opens with a timeline and the checker's verdict", async (page) => {
  const source = { language: "tac", text: "c = a + b\nprint c, a\n" };
  const trace = (c) => JSON.stringify({ version: 1, source, locations: { a: "r0", b: "r1", c } });
  await openFile(page, "right.json", trace("r1"));
  await press(page, "End");
  assert.match(await page.locator(".summary").innerText(), /✓ checked/);
  assert.match(await page.locator("section .picture").textContent(), /c, 2 to 4: in r1/);
  await openFile(page, "wrong.json", trace("r0"));
  assert.match(await page.getByRole("alert").innerText(), /a and c cannot share r0: line 1/);
  assert.match(await download(page, "CSV"), /^c,\d,3.5,5,r0,/m);
});

visit("the menu and the file's name say which view and step are saved", async (page) => {
  for (const [tab, figure, view] of [
    ["Timeline", "Timeline", "timeline"],
    ["Liveness", "Control flow", "cfg"],
    ["Interference", "Interference", "interference"],
    ["Result", "Timeline", "timeline"],
    ["Compare", "Timeline", "timeline"],
  ]) {
    await click(page, tab, "tab");
    await press(page, "ArrowRight");
    const step = await currentStep(page);
    await page.getByTitle("Export", { exact: true }).click();
    assert.equal(
      await page.locator(".popup h3").first().textContent(),
      `${figure} at step ${step}`,
    );
    assert.equal(await page.getByText(`${tab} cannot be saved`).count(), Number(tab !== figure));
    const { name } = await saved(page, () => page.getByText("SVG", { exact: true }).click());
    assert.equal(name, `main-${view}-step-${step}.svg`);
  }
});
