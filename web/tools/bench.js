// Measures the built page in Chromium: its first load, an example, and very large programs.

import { ACTIONS, act } from "./actions.js";
import { busy, elapsed, memory, report } from "./bench/measure.js";
import { TOUR, typing } from "./bench/tour.js";
import { firstLoad } from "./first-load.js";
import { longProgram } from "./programs.js";
import { startSite } from "./site.js";

/** @import { Page } from "playwright-core" */

const [module, largest, ...wanted] = process.argv.slice(2);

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
  await elapsed(page, "Module: opening it", () => ACTIONS.file(page, module));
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
  await memory(page, `${largest}: memory`);
}

/**
 * Only LLVM IR is read in slices, so this shows how long a text in another language may be.
 * @param {Page} page
 * @param {number} lines
 */
async function longText(page, lines) {
  const name = `${lines} lines of three-address code`;
  const file = {
    name: "long.tac",
    mimeType: "text/plain",
    buffer: Buffer.from(longProgram(lines)),
  };
  await elapsed(page, `${name}: opening it`, () =>
    page.locator("input[type=file]").setInputFiles(file),
  );
  await typing(page, name);
  let link = "";
  await elapsed(page, `${name}: making a link`, async () => {
    await ACTIONS.button(page, "Share");
    link = await page.locator("#share-link").inputValue();
  });
  await act(page, "key=Escape", "example=Rotate");
  if (link) await elapsed(page, `${name}: opening the link`, () => page.goto(link));
}

/**
 * Runs one part as a new visitor, if the command line names all its words or names nothing.
 * @param {string[]} words
 * @param {(page: Page) => Promise<unknown>} measure
 */
async function part(words, measure) {
  if (wanted.length > 0 && !words.every((word) => wanted.includes(word))) return;
  const { page, problems } = await site.visit();
  page.setDefaultTimeout(30_000);
  try {
    await measure(page);
  } finally {
    for (const problem of problems) console.error(problem);
    if (problems.length > 0) process.exitCode = 1;
    await page.context().close();
  }
}

const site = await startSite();
try {
  await part(["aims"], async (page) => {
    const { gzip, brotli } = await firstLoad();
    report("First load", `${gzip} KB with gzip, ${brotli} KB with Brotli`);
    await example(page);
  });
  await part(["aims"], largeFunction);
  for (const lines of [12_000, 100_000]) await part(["text"], (page) => longText(page, lines));
  for (const [name, tour] of Object.entries(TOUR)) {
    await part([name, "small"], (page) => tour(page, "Example"));
    await part([name, "large"], async (page) => {
      await act(page, `file=${module}`, `function=${largest}`, "tab=Timeline");
      await tour(page, largest);
    });
  }
} finally {
  await site.stop();
}
