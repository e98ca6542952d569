// Photographs the built page after a list of actions.

import { settle, startSite, stepTo } from "./site.js";

/** @import { Page } from "playwright-core" */

const USAGE = `Usage: cargo xtask screenshot OUT.png [ACTION...]

  size=390x844   scale=2         the window, and its pixel density
  example=TITLE  file=PATH       what to open
  lesson=TITLE                   or an entry of the Learn menu
  function=NAME  regs=N          what to allocate
  allocator=TITLE                how
  tab=TITLE      step=N          where to look
  click=NAME     key=KEY         press a button by its name, or a key: s, x, c, End, ArrowRight
  type=TEXT      hover=SELECTOR  type at the caret, or point at something
  button=TEXT                    press a button by the words on it
  shot=MORE.png                  take another picture on the way`;

/** @type {Record<string, (page: Page, argument: string) => Promise<unknown>>} */
const ACTIONS = {
  size(page, size) {
    const [width, height] = size.split("x").map(Number);
    return page.setViewportSize({ width, height });
  },
  async scale() {},
  async example(page, title) {
    await page.getByTitle("Programs and examples").click();
    await page.locator(".choice", { hasText: title }).click();
  },
  async lesson(page, title) {
    await page.getByTitle("Learn").click();
    await page.locator(".choice").getByText(title, { exact: true }).click();
    await page.locator(".guide").waitFor();
  },
  async file(page, path) {
    await page.locator("input[type=file]").setInputFiles(path);
    await page.locator(".programs", { hasText: path.split("/").at(-1) }).waitFor();
  },
  async function(page, name) {
    await page.getByTitle("Function", { exact: true }).click();
    await page.getByRole("searchbox").fill(name);
    await page.locator(".choice").getByText(name, { exact: true }).click();
  },
  async allocator(page, title) {
    await page.getByTitle("Allocator", { exact: true }).first().click();
    await page.locator(".choice", { hasText: title }).first().click();
  },
  async regs(page, wanted) {
    const more =
      Number(wanted) - Number.parseInt(await page.locator("output").first().innerText(), 10);
    const button = page.getByLabel(more > 0 ? "More registers" : "Fewer registers").first();
    for (let count = Math.abs(more); count > 0; count--) await button.click();
  },
  tab: (page, name) => page.getByRole("tab", { name }).click(),
  step: (page, step) => stepTo(page, Number(step)),
  click: (page, name) => page.getByTitle(name).first().click(),
  button: (page, name) => page.getByRole("button", { name }).first().click(),
  key: (page, key) => page.keyboard.press(key),
  type: (page, text) => page.getByRole("textbox").pressSequentially(text),
  hover: (page, selector) => page.locator(selector).first().hover(),
  shot: (page, path) => page.screenshot({ path, animations: "disabled" }),
};

const [out, ...words] = process.argv.slice(2);
const actions = [...words, `shot=${out}`].map((word) => word.split(/=(.*)/s));
if (!out || actions.some(([name]) => !Object.hasOwn(ACTIONS, name))) {
  console.error(USAGE);
  process.exit(2);
}

const site = await startSite();
const scale = actions.find(([name]) => name === "scale")?.[1] ?? 1;
const { page, problems } = await site.visit({ deviceScaleFactor: Number(scale) });
try {
  for (const [name, argument] of actions) {
    await ACTIONS[name](page, argument);
    await settle(page);
  }
} finally {
  for (const problem of problems) console.error(problem);
  process.exitCode = problems.length > 0 ? 1 : 0;
  await site.stop();
}
