// Times every view, allocator and other piece of work on whatever program the page has open.

import { ACTIONS, act, pick } from "../actions.js";
import { settle } from "../site.js";
import { busy, elapsed, report } from "./measure.js";

/** @import { Page } from "playwright-core" */
/** @typedef {(page: Page, name: string) => Promise<void>} Part */

const SAMPLES = 20;

/**
 * @param {Page} page
 * @param {string} name
 */
async function seekAndStep(page, name) {
  const seek = (/** @type {number} */ n) => ACTIONS.seek(page, `${0.02 + ((n * 0.618) % 0.96)}`);
  await busy(page, `${name}: a seek`, seek, SAMPLES);
  await act(page, "seek=0.55");
  const backAndForth = (/** @type {number} */ n) => (n < SAMPLES / 2 ? "ArrowRight" : "ArrowLeft");
  await busy(page, `${name}: a step`, (n) => page.keyboard.press(backAndForth(n)), SAMPLES);
}

/** @type {Part} */
async function views(page, name) {
  for (const tab of ["Control flow", "Liveness", "Interference", "Result", "Edit"]) {
    await elapsed(page, `${name}, ${tab}: opening it`, () => ACTIONS.tab(page, tab));
    await seekAndStep(page, `${name}, ${tab}`);
  }
  await elapsed(page, `${name}, Run: opening it`, () => ACTIONS.tab(page, "Run"));
  await busy(page, `${name}, Run: a step`, () => page.keyboard.press("ArrowRight"), SAMPLES);
  await act(page, "tab=Timeline");
  await elapsed(page, `${name}, x86-64: choosing it`, () => ACTIONS.machine(page, "x86-64"));
  await seekAndStep(page, `${name}, x86-64`);
  await elapsed(page, `${name}, Assembly: opening it`, () => ACTIONS.tab(page, "Assembly"));
  await seekAndStep(page, `${name}, Assembly`);
}

/** @type {Part} */
async function allocators(page, name) {
  await page.getByTitle("Allocator", { exact: true }).click();
  const [, ...others] = await page.locator(".choice > span").allInnerTexts();
  await page.keyboard.press("Escape");
  for (const title of others) {
    await elapsed(page, `${name}, ${title}: choosing it`, () => ACTIONS.allocator(page, title));
    await seekAndStep(page, `${name}, ${title}`);
  }
  await traceOutAndIn(page, `${name}, ${others.at(-1)}`);
}

/** @type {Part} */
async function compare(page, name) {
  await elapsed(page, `${name}, Compare: all its charts`, async () => {
    await ACTIONS.tab(page, "Compare");
    await page.locator(".charts figure").first().waitFor({ timeout: 600_000 });
  });
}

/** @type {Part} */
async function course(page, name) {
  const another = () => page.locator(".answers [aria-pressed=false]").first().click();
  const { listing } = JSON.parse(await textOf(await exported(page, "Trace")));
  const names = listing.values.filter((/** @type {unknown} */ it) => typeof it === "string");
  const known = names.filter((/** @type {string} */ it) => !it.startsWith("tmp"));
  const spills = JSON.stringify(
    Object.fromEntries(known.map((/** @type {string} */ it) => [it, "spill"])),
  );
  await act(page, "key=s");
  await elapsed(page, `${name}, what if: a choice`, another);
  await elapsed(page, `${name}, practice: starting`, () => page.keyboard.press("p"));
  await elapsed(page, `${name}, practice: an answer`, another);
  await act(page, "key=p");
  await elapsed(page, `${name}, exercise: starting`, () => pick(page, "Learn", "yourself"));
  const answer = page.getByLabel("Your allocation");
  await answer.fill(spills);
  await settle(page);
  await elapsed(page, `${name}, exercise: marking`, () => answer.press("Space"));
  await page.locator(".answer .good").waitFor();
}

/** @param {import("playwright-core").Download} file */
async function textOf(file) {
  return Buffer.concat(await (await file.createReadStream()).toArray()).toString();
}

/**
 * @param {Page} page
 * @param {string} title
 */
async function exported(page, title) {
  const [file] = await Promise.all([page.waitForEvent("download"), pick(page, "Export", title)]);
  return file;
}

/** @type {Part} */
async function files(page, name) {
  await act(page, "key=End");
  for (const title of ["CSV", "Perfetto", "c1visualizer"]) {
    await elapsed(page, `${name}, export: ${title}`, () => exported(page, title));
  }
  await elapsed(page, `${name}, export: a figure's preview`, async () => {
    await pick(page, "Export", "More options");
    await page.getByLabel("To instruction").fill("200");
  });
  for (const format of ["SVG", "PNG", "TikZ", "DOT"]) {
    if (format === "DOT") await page.locator("[name=view]").selectOption("interference");
    await page.getByLabel("Format").selectOption({ label: format });
    await settle(page);
    await elapsed(page, `${name}, export: ${format}, up to 100 rows`, () =>
      page.locator("dialog [type=submit]").click(),
    );
    const refusal = await page.locator("dialog [role=alert]").innerText();
    if (refusal) report("", refusal);
  }
  await act(page, "key=Escape");
  await elapsed(page, `${name}: the Share dialog`, async () => {
    await ACTIONS.button(page, "Share");
    await page.locator("dialog.share").waitFor();
  });
  await act(page, "key=Escape");
  await traceOutAndIn(page, name);
}

/** @type {Part} */
async function traceOutAndIn(page, name) {
  let path = "";
  await elapsed(page, `${name}, export: the trace`, async () => {
    path = await (await exported(page, "Trace")).path();
  });
  await elapsed(page, `${name}: opening its trace`, () => ACTIONS.file(page, path));
}

/** @type {Part} */
export async function typing(page, name) {
  await act(page, "tab=Edit");
  await page.getByRole("textbox").focus();
  await page.keyboard.press("ControlOrMeta+Home");
  await elapsed(page, `${name}: five keystrokes, to the new picture`, () =>
    page.keyboard.type("     ", { delay: 100 }),
  );
}

/** Each expects the program to be freshly opened. */
export const TOUR = { views, allocators, compare, course, files, typing };
