// An exercise's task cannot be altered, and an answer stays an answer.

import assert from "node:assert/strict";
import {
  choose,
  click,
  fragment,
  openFile,
  openTab,
  press,
  receive,
  reload,
  source,
  type,
  visit,
} from "./support.js";

const CODE = "c = a + b\nd = c * a\nprint d, b\n";
const TASK = "Allocate this program to 3 registers. Spill nothing.";

/** @import { Page } from "playwright-core" */

/** @param {Page} page */
const verdict = (page) => page.locator(".answer [role=status]").innerText();

for (const query of ["", "?embed"]) {
  visit(`an exercise keeps the task in its text, at "${query}"`, async (page) => {
    const text = `${CODE}# ${TASK}\n`;
    const program = { text, options: { regs: 5 }, is_exercise: true };
    const tab = await openTab(page, query + fragment({ program, view: "edit", step: 1e6 }));
    await type(tab, "Your allocation", "a, d: r0\nb: r1\nc: r3");
    await tab.getByLabel("Your allocation").blur();
    await press(tab, "+", "+");
    assert.equal(await tab.getByLabel("More registers").count(), 0);
    await click(tab, "Edit", "tab");
    await tab.locator(".editor textarea").focus();
    await press(tab, "Delete", "x");
    assert.equal(await source(tab), text);
    assert.ok((await verdict(tab)).startsWith(TASK));
    assert.match(await verdict(tab), /`c` cannot be in `r3`/);

    await type(tab, "Your allocation", "a, b, c: r0\nd: spill");
    const faults = await tab.locator(".answer .findings li").allInnerTexts();
    assert.equal(faults.length, 4);
    assert.match(faults[3], /spills d, but may spill nothing/);
    await type(tab, "Your allocation", "a, d: r0\nb: r1\nc: r2");
    assert.match(await verdict(tab), /3 registers.*Correct/s);
  });
}

visit("an opened wrong answer stays wrong on reload and in a link", async (page) => {
  const locations = { a: "s0", b: "r1", c: "s0", d: "r0" };
  const trace = { version: 1, source: { language: "tac", text: CODE }, locations };
  await openFile(page, "answer.json", JSON.stringify(trace));
  await reload(page);
  for (const shown of [page, await receive(page)]) {
    await press(shown, "End");
    assert.match(await shown.locator(".notice.error").innerText(), /a and c cannot share s0/);
    assert.doesNotMatch(await shown.locator(".top-bar .summary").innerText(), /checked/);
  }
  await choose(page, "Allocator", "Local");
  assert.equal(await page.locator(".notice.error").count(), 0);
});
