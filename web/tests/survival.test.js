// Whatever breaks, the student's text is not lost in silence.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { settle, startSite } from "../tools/site.js";
import {
  choose,
  click,
  longProgram,
  openFile,
  openTab,
  PROGRAMS,
  paste,
  source,
  visit,
} from "./support.js";

const MINE = "größe = a + b\nreturn größe\n";
const AT_RISK = "cannot keep your text";

/** As `visit`, in a browser of its own, and the page may log errors. */
function breaking(name, body, args = []) {
  test(name, async (t) => {
    const site = await startSite(undefined, args);
    t.after(site.stop);
    await body((await site.visit()).page);
  });
}

async function downloaded(page, link) {
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return readFile(await file.path(), "utf8");
}

const rescued = (page, name) =>
  downloaded(page, page.locator(".rescue section", { hasText: name }).first().getByRole("link"));

function switchStorageOff() {
  const get = () => {
    throw new DOMException("denied", "SecurityError");
  };
  Object.defineProperty(window, "localStorage", { get });
}

/** Fills the real storage to its last byte. */
function fillStorage() {
  for (let size = 1 << 22, key = 0; size >= 1; ) {
    try {
      localStorage.setItem(`filler${key++}`, "x".repeat(size));
    } catch {
      size /= 2;
    }
  }
}

breaking("after a panic the page says so, and offers every text", async (page) => {
  await paste(page, "print stored");
  await choose(page, PROGRAMS, "New program");
  await page.evaluate(fillStorage);
  await paste(page, MINE);
  await choose(page, PROGRAMS, "Rotate in a loop");
  // Leptos unwraps what this gives.
  await page.evaluate(() => {
    document.createElement = () => {
      throw new Error("no more elements");
    };
  });
  await Promise.all([
    page.waitForEvent("console", (message) => message.text().includes("panicked")),
    page.getByRole("tab", { name: "Result" }).click(),
  ]);
  await page.getByRole("alert").getByText("regscope has stopped").waitFor();
  assert.equal(await page.locator(".picture").count(), 0);
  assert.equal(await page.getByLabel("My program 1").inputValue(), "print stored");
  assert.equal(await rescued(page, "My program 2"), MINE);
});

breaking(
  "a program that exhausts the memory is kept, and does not shut the student out",
  async (page) => {
    const text = longProgram(60_000);
    const file = { name: "long.tac", mimeType: "text/plain", buffer: Buffer.from(text) };
    await page.locator("input[type=file]").setInputFiles(file);
    await page.getByText("ran out of memory").waitFor();
    assert.equal(await rescued(page, "long.tac"), text);
    await page.getByRole("button", { name: "Reload", exact: true }).click();
    await page.waitForLoadState();
    await page.getByRole("button", { name: "Reload with an example" }).click();
    await settle(page);
    assert.match(await source(page), /pass their values round/);
  },
  ["--js-flags=--wasm-max-mem-pages=400"],
);

for (const missing of ["**/*.wasm", "**/start.js"]) {
  breaking(`without ${missing} the page says so, and offers the stored text`, async (page) => {
    await paste(page, MINE);
    await page.route(missing, (route) => route.abort());
    await page.reload();
    await page.getByRole("alert").getByText("regscope could not start").waitFor();
    assert.equal(await rescued(page, "My program 1"), MINE);
  });
}

for (const [state, spoil] of [
  ["full", (page) => page.evaluate(fillStorage)],
  ["switched off", (page) => page.addInitScript(switchStorageOff).then(() => page.reload())],
]) {
  visit(
    `with storage ${state}, the page warns, offers the text, and asks before closing`,
    async (page) => {
      await spoil(page);
      await paste(page, MINE);
      await page.getByText(AT_RISK).waitFor();
      await choose(page, PROGRAMS, "Rotate in a loop");
      assert.equal(await downloaded(page, page.getByText("Download it")), MINE);
      await click(page, "Copies", "tab");
      await page.getByLabel("Moves to make at once").fill("a, b = b, a");
      await page.getByText("will not keep these moves").waitFor();

      const asked = page.waitForEvent("dialog");
      await page.close({ runBeforeUnload: true });
      await (await asked).dismiss();
      await choose(page, PROGRAMS, "My program 1");
      assert.equal(await source(page), MINE);
    },
  );
}

visit("the warning goes once there is room again", async (page) => {
  await page.evaluate(fillStorage);
  await paste(page, "print 1");
  await page.getByText(AT_RISK).waitFor();
  await page.evaluate(() => localStorage.clear());
  await paste(page, MINE);
  assert.equal(await page.getByText(AT_RISK).count(), 0);
  assert.match(await page.evaluate(() => Object.values(localStorage).join()), /größe/);
});

visit("two tabs that edit one program keep both texts, under two names", async (page) => {
  await paste(page, MINE);
  const other = await openTab(page);
  await paste(other, "return 2");
  await page.bringToFront();
  await paste(page, "return 3");
  assert.match(await page.locator(".programs").innerText(), /My program 1 \(second version\)/);
  await choose(page, PROGRAMS, "My program 1");
  assert.equal(await source(page), "return 2");
  await choose(other, PROGRAMS, "My program 1 (second version)");
  assert.equal(await source(other), "return 3");
});

visit("a program that another tab deletes is kept again at the next edit", async (page) => {
  await paste(page, MINE);
  const other = await openTab(page);
  other.once("dialog", (dialog) => dialog.accept());
  await other.getByTitle(PROGRAMS).click();
  await click(other, "Delete");
  await page.bringToFront();
  await paste(page, "return 3");
  assert.equal(await source(await openTab(page)), "return 3");
});

visit("two tabs that type moves keep both sets", async (page) => {
  const other = await openTab(page);
  const moves = (tab) => tab.getByLabel("Moves to make at once");
  for (const [tab, text] of [
    [other, "a = b"],
    [page, "c = d"],
  ]) {
    await tab.bringToFront();
    await click(tab, "Copies", "tab");
    await moves(tab).fill(text);
  }
  await page.reload();
  await click(page, "Copies", "tab");
  assert.equal(await moves(page).inputValue(), "c = d");
  await click(page, "Your own a = b");
  assert.equal(await moves(page).inputValue(), "a = b");
});

visit("a cancelled run leaves the old picture marked as old, until it is run", async (page) => {
  await openFile(page, "long.tac", longProgram(60_000));
  await page.getByLabel("More registers").evaluate(async (more) => {
    more.click();
    const progress = () => document.querySelector(".working")?.textContent ?? "";
    while (!/\d+ steps/.test(progress())) await new Promise(requestAnimationFrame);
    document.querySelector(".working button").click();
  });
  await page.getByText("Allocation was cancelled").waitFor();
  assert.match(await page.locator(".stale .timeline").textContent(), /K=4/);
  await page.keyboard.press("s");
  await page.locator(".answers [aria-pressed=false]").first().click();
  await settle(page);
  assert.match(await page.locator(".stale .timeline").textContent(), /K=4/);
  await click(page, "Run it");
  assert.match(await page.locator("main:not(.stale) .timeline").textContent(), /K=5/);
});
