// Measures the built page in Chromium: its first load, an example, and a very large function.

import { readFile } from "node:fs/promises";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { settle, startSite } from "./site.js";

/** @import { Page } from "playwright-core" */

const SAMPLES = 60;
const [module, largest] = process.argv.slice(2);

/**
 * @param {string} measure
 * @param {string} figure
 */
function report(measure, figure) {
  console.log(measure.padEnd(52) + figure);
}

/**
 * Reports how long the page's thread works after each action, until the picture is final.
 * @param {Page} page
 * @param {string} measure
 * @param {(sample: number) => Promise<unknown>} act
 */
async function busy(page, measure, act) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const worked = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  };
  /** @type {number[]} */
  const times = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    const before = await worked();
    await act(sample);
    await page.evaluate(async () => {
      do for (let frames = 3; frames > 0; frames--) await new Promise(requestAnimationFrame);
      while (document.querySelector("main[aria-busy=true]"));
    });
    times.push((await worked()) - before);
  }
  times.sort((a, b) => a - b);
  const [median, most, worst] = [0.5, 0.95, 1].map((share) =>
    times[Math.ceil(share * SAMPLES) - 1].toFixed(1),
  );
  report(measure, `median ${median}, 95th percentile ${most}, worst ${worst} ms`);
}

/**
 * Reports how long some work takes, and the longest time that it holds up input.
 * @param {Page} page
 * @param {string} measure
 * @param {() => Promise<unknown>} work
 */
async function elapsed(page, measure, work) {
  const observer = await page.evaluateHandle(() => {
    const seen = { longest: 0 };
    new PerformanceObserver((tasks) => {
      seen.longest = Math.max(seen.longest, ...tasks.getEntries().map((task) => task.duration));
    }).observe({ type: "longtask" });
    return seen;
  });
  const start = performance.now();
  await work();
  await settle(page);
  const time = performance.now() - start;
  const longest = await observer.evaluate((seen) => seen.longest);
  report(measure, `${time.toFixed(0)} ms; longest block ${longest || "under 50"} ms`);
}

/** @param {Page} page */
async function firstLoad(page) {
  const fetched = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((entry) => entry.name),
  );
  const paths = new Set(["index.html", ...fetched.map((url) => url.slice(page.url().length))]);
  const read = (/** @type {string} */ path) =>
    readFile(new URL(`../../dist/${path}`, import.meta.url));
  const files = await Promise.all([...paths].map(read));
  const [gzip, brotli] = [gzipSync, brotliCompressSync].map((compress) =>
    (files.reduce((sum, file) => sum + compress(file).length, 0) / 1000).toFixed(0),
  );
  report("First load", `${gzip} KB with gzip, ${brotli} KB with Brotli`);
}

/** @param {Page} page */
async function example(page) {
  const backAndForth = (/** @type {number} */ n) => (n % 30 < 15 ? "ArrowRight" : "ArrowLeft");
  await busy(page, "Example: a step", (n) => page.keyboard.press(backAndForth(n)));
  await page.getByRole("tab", { name: "Edit" }).click();
  await page.getByRole("textbox").focus();
  await page.keyboard.press("ControlOrMeta+End");
  await busy(page, "Example: a keystroke to the new picture", () => page.keyboard.press("Space"));
}

/** @param {Page} page */
async function largeFunction(page) {
  await elapsed(page, "Module: opening it", async () => {
    await page.locator("input[type=file]").setInputFiles(module);
    await page.locator(".programs", { hasText: module.split("/").at(-1) }).waitFor();
  });
  await page.getByRole("tab", { name: "Timeline" }).click();
  await page.getByTitle("Function", { exact: true }).click();
  await page.getByRole("searchbox").fill(largest);
  const choice = page.locator(".choice").getByText(largest, { exact: true });
  await elapsed(page, `${largest}: choosing it to the picture`, () => choice.click());

  const bar = await page.getByRole("slider").boundingBox();
  if (!bar) throw new Error("the scrubber is not shown");
  const seek = (/** @type {number} */ share) =>
    page.mouse.click(bar.x + share * bar.width, bar.y + bar.height / 2);
  await busy(page, `${largest}: a seek`, (n) => seek(0.02 + ((n * 0.618) % 0.96)));
  await seek(0.55);
  await busy(page, `${largest}: a step`, () => page.keyboard.press("ArrowRight"));
  const timeline = await page.locator(".timeline").elementHandle();
  await busy(page, `${largest}: a scroll`, async () =>
    timeline?.evaluate((element) => element.scrollBy(0, 120)),
  );
  report(`${largest}: memory`, `${((await memory(page)) / 1e6).toFixed(0)} MB`);
}

/**
 * The wasm memory, which never shrinks, and the JavaScript heap.
 * @param {Page} page
 */
async function memory(page) {
  const devtools = await page.context().newCDPSession(page);
  const { result } = await devtools.send("Runtime.evaluate", {
    expression: "WebAssembly.Memory.prototype",
  });
  const { objects } = await devtools.send("Runtime.queryObjects", {
    prototypeObjectId: result.objectId ?? "",
  });
  const wasm = await devtools.send("Runtime.callFunctionOn", {
    objectId: objects.objectId,
    functionDeclaration: "function () { return this.reduce((n, m) => n + m.buffer.byteLength, 0) }",
  });
  return wasm.result.value + (await devtools.send("Runtime.getHeapUsage")).totalSize;
}

const site = await startSite();
try {
  const [first, second] = [await site.visit(), await site.visit()];
  await firstLoad(first.page);
  await example(first.page);
  await largeFunction(second.page);
  for (const problem of [...first.problems, ...second.problems]) console.error(problem);
} finally {
  await site.stop();
}
