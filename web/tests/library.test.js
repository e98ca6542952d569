// No action replaces the student's work, or does something other than it says.

import assert from "node:assert/strict";
import { currentStep, settle } from "../tools/site.js";
import {
  choose,
  click,
  download,
  example,
  openFile,
  openTab,
  PROGRAMS,
  paste,
  pick,
  press,
  reload,
  selectedTab,
  source,
  type,
  visit,
} from "./support.js";

const MOVES = "Moves to make at once";

const choices = async (page) => JSON.parse(await download(page, "Trace")).options.choices;

async function drafts(page) {
  await page.getByTitle(PROGRAMS).click();
  const titles = await page.locator(".popup ul").first().locator(".choice > span").allInnerTexts();
  await press(page, "Escape");
  return titles;
}

async function openWithChoice(page) {
  await openFile(page, "mine.tac", await example("rotate.tac"));
  await press(page, "s");
  await pick(page, "evict a");
  return choices(page);
}

visit("practice leaves a program's choices alone, and adds none", async (page) => {
  const before = await openWithChoice(page);
  await press(page, "Home", "p");
  await pick(page, "r3");
  assert.deepEqual(await choices(await openTab(page)), before);
  await reload(page);
  await click(page, "Practise");
  assert.deepEqual(await choices(page), before);
});

visit("opening the same file again takes no choices away", async (page) => {
  const before = await openWithChoice(page);
  await openFile(page, "mine.tac", await example("rotate.tac"));
  await page.getByTitle(PROGRAMS).click();
  await page.locator(".choice", { hasText: "mine.tac" }).last().click();
  await settle(page);
  assert.deepEqual(await choices(page), before);
});

visit("typing in a sample, or in a step's moves, begins a new set", async (page) => {
  await click(page, "Copies", "tab");
  await type(page, MOVES, "p = q");
  await type(page, MOVES, "p = q\nq = p");
  await click(page, "A swap");
  await page.getByLabel(MOVES).pressSequentially("  ");
  await click(page, "Timeline", "tab");
  await press(page, "c", "ArrowRight");
  await click(page, "Show the naive order going wrong");
  await page.getByLabel(MOVES).pressSequentially(" ");

  const tab = await openTab(page);
  await click(tab, "Copies", "tab");
  assert.equal(await tab.locator(".own-moves li").count(), 3);
  tab.once("dialog", (dialog) => dialog.accept());
  await tab.getByLabel("Delete these moves").first().click();
  await click(tab, "Your own p = q; q = p");
  assert.deepEqual(await tab.locator(".own-moves small").allInnerTexts(), [
    "a, b = b, a",
    "p = q; q = p",
  ]);
});

visit("what an older tab changes applies to the newer text", async (page) => {
  await paste(page, "fn main(a) { print a }");
  const older = await openTab(page);
  for (const text of ["fn main(b) { print b }", "fn main(c) { print c }"]) {
    await page.bringToFront();
    await paste(page, text);
    await older.bringToFront();
    await click(older, "Run", "tab");
    await type(older, "Arguments", String(text.charCodeAt(8)));
    await click(older, "Fewer registers");
    await reload(page);
    for (const tab of [page, older, await openTab(page)]) assert.equal(await source(tab), text);
  }
  assert.deepEqual(await drafts(page), ["My program 1"]);
  assert.equal(await older.locator("output").innerText(), "2 registers");
});

visit("each tab comes back from a reload with its own program", async (page) => {
  await paste(page, "print 1");
  const other = await openTab(page);
  await openFile(other, "other.tac", "print 2");
  await reload(page);
  assert.equal(await source(page), "print 1");
});

visit("the function menu names nothing of an earlier text", async (page) => {
  const named = () => page.getByTitle("Function", { exact: true }).innerText();
  const odd = (name) =>
    `define i128 @${name}(<4 x i128> %v) {\n  call void asm "nop", ""()\n  ret i128 0\n}\n`;
  await paste(page, "fn main() { call old() }\nfn old() { print 1 }");
  await choose(page, "Function", "old");
  await paste(page, "fn main() { goto nowhere }\nfn fresh() { print 1 }");
  assert.equal(await named(), "none");
  await paste(page, "fn main() { call old() }\nfn fresh() { print 1 }");
  assert.equal(await named(), "main");

  await openFile(page, "odd.ll", `${odd("main")}define i32 @plain() {\n  ret i32 7\n}\n`);
  assert.equal(await named(), "none");
  await choose(page, "Function", "plain");
  assert.match(await page.locator("main:not(.stale) .timeline").textContent(), /7/);
  await choose(page, "Function", "main");
  assert.equal(await named(), "main");
  assert.match(await page.getByRole("alert").innerText(), /not supported/);
});

visit(
  "a new program takes the keys, lasts only if it has text, and can be renamed",
  async (page) => {
    await choose(page, PROGRAMS, "New program");
    await page.getByTitle(PROGRAMS).click();
    await page.locator(".choice", { hasText: "New program" }).press("Enter");
    await settle(page);
    await page.keyboard.type("t = 1 + 2\nprint t");
    assert.equal(await source(page), "t = 1 + 2\nprint t");
    await choose(page, PROGRAMS, "New program");
    await page.getByTitle(PROGRAMS).click();
    page.once("dialog", (dialog) => dialog.accept(" Sums "));
    await page.getByLabel("Rename").last().click();
    await page.locator(".choice", { hasText: "Reuse a register" }).click();
    await reload(page);
    assert.deepEqual(await drafts(page), ["Sums"]);
  },
);

visit("a digit opens the tab at that place in the bar", async (page) => {
  for (const machine of ["Teaching", "x86-64"]) {
    await choose(page, "Machine", machine);
    const tabs = await page.getByRole("tab").allInnerTexts();
    for (const [index, key] of [..."1234567890"].entries()) {
      await press(page, key);
      assert.equal(await selectedTab(page), tabs[index] ?? tabs.at(-1));
    }
  }
});

visit("a key does not move a step that is out of sight", async (page) => {
  const step = await currentStep(page);
  await click(page, "Copies", "tab");
  await press(page, "s", "c", "]", "2");
  assert.equal(await currentStep(page), step);
});

visit("two answers in files of one name are both kept", async (page) => {
  const source = { language: "tac", text: "c = a + b\nprint c, a\n" };
  for (const c of ["r0", "r1"]) {
    const trace = { version: 1, source, locations: { a: "r0", b: "r1", c } };
    await choose(page, PROGRAMS, "Reuse a register");
    await openFile(page, "answer.json", JSON.stringify(trace));
  }
  assert.deepEqual(await drafts(page), ["answer.json", "answer.json"]);
});
