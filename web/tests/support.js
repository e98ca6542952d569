// What the browser tests share. Each test is a new visitor, and fails on any console error.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import { settle, startSite } from "../tools/site.js";

export { longProgram } from "../tools/programs.js";

const site = await startSite();
after(site.stop);

export function visit(name, body, options = {}) {
  test(name, async (t) => {
    const { page, problems } = await site.visit(options);
    t.after(() => page.context().close());
    try {
      await body(page);
    } finally {
      assert.deepEqual(problems, []);
    }
  });
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settle(page);
}

export async function click(page, name, role = "button") {
  await page.getByRole(role, { name, exact: true }).click();
  await settle(page);
}

/** Replaces the editor's text through the clipboard. */
export async function paste(page, text) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await click(page, "Edit", "tab");
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.getByRole("textbox").focus();
  await press(page, "ControlOrMeta+a", "ControlOrMeta+v");
}

export async function choose(page, menu, title) {
  await page.getByTitle(menu, { exact: true }).click();
  await page.locator(".choice").getByText(title, { exact: true }).click();
  await settle(page);
}

export async function openFile(page, name, content) {
  const file = { name, mimeType: "text/plain", buffer: Buffer.from(content) };
  await page.locator("input[type=file]").setInputFiles(file);
  await page
    .locator(".programs, .notice", { hasText: name })
    .or(page.locator(".lesson"))
    .first()
    .waitFor();
  await settle(page);
}

export async function download(page, title) {
  const [file] = await Promise.all([page.waitForEvent("download"), choose(page, "Export", title)]);
  return readFile(await file.path(), "utf8");
}

export async function share(page, { asExercise = false, field = "Link" } = {}) {
  await click(page, "Share");
  const box = page.getByRole("dialog").getByLabel(field, { exact: true });
  const plain = await box.inputValue();
  if (asExercise) await page.getByRole("checkbox").check();
  while (asExercise && (await box.inputValue()) === plain) await settle(page);
  const value = await box.inputValue();
  await press(page, "Escape");
  return value;
}

export async function reload(page) {
  await page.reload();
  await settle(page);
}

/** Opens another tab of the same browser, at the same address unless one is given. */
export async function openTab(page, address = "") {
  const tab = await page.context().newPage();
  await tab.goto(new URL(address, page.url()).href);
  await settle(tab);
  return tab;
}

/** Follows the page's link as someone who has nothing stored. */
export async function receive(page, options) {
  const link = await share(page, options);
  const { page: other, problems } = await site.visit();
  page.on("close", () => other.context().close());
  await other.goto(link);
  await settle(other);
  assert.deepEqual(problems, []);
  return other;
}

export async function pick(page, label) {
  await page.locator(".why .pick", { hasText: label }).first().click();
  await settle(page);
}

export async function type(page, label, text) {
  await page.getByRole("textbox", { name: label }).fill(text);
  await settle(page);
}

export const PROGRAMS = "Programs and examples";
export const selectedTab = (page) => page.getByRole("tab", { selected: true }).innerText();
export const cells = (page, selector) => page.locator(`${selector} td`).allInnerTexts();
export const heading = (page) => page.locator(".why h2").innerText();
export const source = (page) => page.locator(".editor textarea").inputValue();
export const example = (file) =>
  readFile(new URL(`../../public/examples/${file}`, import.meta.url), "utf8");

export async function stepUntil(page, wanted) {
  for (let left = 200; (await heading(page)) !== wanted; left--) {
    assert.ok(left > 0, `no step is "${wanted}"`);
    await page.keyboard.press("ArrowRight");
  }
  await settle(page);
}

/** Runs the command line that `cargo xtask` built, on `input`. */
export function regscope(args, input) {
  return execFileSync(process.env.REGSCOPE, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** Made by the first release. It must open in every later one, so it is never made anew. */
export const VERSION_1 = readFileSync(
  new URL("fixtures/link-v1.txt", import.meta.url),
  "utf8",
).trim();

export const fragment = (state) =>
  `#v1.${deflateSync(JSON.stringify(state)).toString("base64url")}`;
