// What a visitor does to the page, by name. Screenshots, the animation and the benchmark use them.

import { settle, stepTo } from "./site.js";

/** @import { Page } from "playwright-core" */

/** @type {Record<string, (page: Page, argument: string) => Promise<unknown>>} */
export const ACTIONS = {
  size(page, size) {
    const [width, height] = size.split("x").map(Number);
    return page.setViewportSize({ width, height });
  },
  async example(page, title) {
    await page.getByTitle("Programs and examples").click();
    await page.locator(".choice", { hasText: title }).click();
  },
  async lesson(page, title) {
    await pick(page, "Learn", title);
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
  allocator: (page, title) => pick(page, "Allocator", title),
  async machine(page, title) {
    await pick(page, "Machine", title);
  },
  async regs(page, wanted) {
    const more =
      Number(wanted) - Number.parseInt(await page.locator("output").first().innerText(), 10);
    const button = page.getByLabel(more > 0 ? "More registers" : "Fewer registers").first();
    for (let count = Math.abs(more); count > 0; count--) await button.click();
  },
  tab: (page, name) => page.getByRole("tab", { name }).click(),
  step: (page, step) => stepTo(page, Number(step)),
  async until(page, words) {
    while (!(await page.locator(".why h2").innerText()).includes(words)) {
      await page.getByTitle("Next step").click();
    }
    await page.mouse.move(0, 0);
  },
  async seek(page, share) {
    const bar = await page.getByRole("slider").boundingBox();
    if (!bar) throw new Error("the scrubber is not shown");
    await page.mouse.click(bar.x + Number(share) * bar.width, bar.y + bar.height / 2);
  },
  click: (page, name) => page.getByTitle(name).first().click(),
  button: (page, name) => page.getByRole("button", { name }).first().click(),
  key: (page, key) => page.keyboard.press(key),
  type: (page, text) => page.getByRole("textbox").pressSequentially(text),
  hover: (page, selector) => page.locator(selector).first().hover(),
  shot: (page, path) => page.screenshot({ path, animations: "disabled" }),
};

/**
 * Opens a menu, and chooses the first entry that has these words.
 * @param {Page} page
 * @param {string} menu
 * @param {string} title
 */
export async function pick(page, menu, title) {
  await page.getByTitle(menu, { exact: true }).first().click();
  await page.locator(".choice > span", { hasText: title }).first().click();
}

/**
 * Does each `name=argument`, and waits for its picture.
 * @param {Page} page
 * @param {string[]} words
 */
export async function act(page, ...words) {
  for (const [name, argument] of words.map((word) => word.split(/=(.*)/s))) {
    await ACTIONS[name](page, argument);
    await settle(page);
  }
}
