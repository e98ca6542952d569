// Seeded random use of the whole page. REGSCOPE_MONKEYS=30 makes a long run of it.

import assert from "node:assert/strict";
import { settle } from "../tools/site.js";
import { choose, download, longProgram, regscope, source, visit } from "./support.js";

const MONKEYS = Number(process.env.REGSCOPE_MONKEYS ?? 2);
const [ROUNDS, ACTIONS_A_ROUND] = [5, 300];
const KEYS = [..."sxcSXC[]-+1234567890ptl    ", "ArrowLeft", "ArrowRight", "Home", "End"];
const TYPED = ["\n", "x", " = ", "é", "a + 1\n", "goto loop\n", "}", "𝑥", "a: r0\n", "9", "<b>"];
/** The last is long enough to be allocated in slices, between which anything may happen. */
const PROGRAMS = [
  "c = a + b\nd = c * a\nreturn d",
  "loop: a, b = b, a\nn = n - 1\nif n > 0 goto loop\nreturn a",
  longProgram(700),
];

/**
 * Runs in the page, often with no pause between two actions. Each program that it types has a name
 * that no other has, by which a picture of an older one is known.
 */
async function meddle({ seed, actions, keys, typed, programs }) {
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const pick = (items) => items[below(items.length)];
  const visible = (selector) =>
    [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const click = (it) => it?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const editor = document.querySelector(".editor textarea");
  const type = (field, text, from, to) => {
    if (field.readOnly) return;
    field.setRangeText(text, from, to);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const key = () => dispatchEvent(new KeyboardEvent("keydown", { key: pick(keys) }));
  const choices = [
    key,
    key,
    () => click(pick(visible(".app button:enabled:not([title^=Open], [title=Delete])"))),
    () => click(pick(visible(".popup button:enabled, .pick, .primary, .notice button"))),
    () => click(pick(visible("[data-step], [data-edge], .play"))),
    () => pick(visible(".scroller, textarea"))?.scrollTo(below(300), below(900)),
    () => {
      const field = pick([editor, ...visible(".app textarea, main input")]);
      const at = below(field.value.length + 1);
      if (below(4) === 0) type(field, pick(typed), at, at + below(4));
    },
    () => {
      if (below(4) === 0) type(editor, `print only${seed}_\n${pick(programs)}`, 0, 1e9);
    },
  ];
  const seen = { asOutdated: 0, asCurrent: [] };
  for (let count = 0; count < actions; count++) {
    pick(choices)();
    await (below(4) === 0 ? new Promise(requestAnimationFrame) : scheduler.yield());
    const isOlder = (name) => !editor.value.includes(name);
    const older = visible(".picture").find((it) =>
      it.textContent.match(/only\d+_/g)?.some(isOlder),
    );
    if (older && document.querySelector("main.stale")) seen.asOutdated++;
    else if (older)
      seen.asCurrent.push(`${older.ariaLabel ?? older.className} after action ${count}`);
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  }
  return seen;
}

/** Leaves whatever was begun, so that the page can be asked what it shows. */
async function calm(page) {
  await settle(page);
  await page.evaluate(() => {
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
    const exits = ".backdrop, .reveal, .practise[aria-pressed=true]";
    document.querySelector("[role=tab]").click();
    if (document.querySelector(".presenting"))
      dispatchEvent(new KeyboardEvent("keydown", { key: "l" }));
    setTimeout(() => document.querySelectorAll(exits).forEach((it) => void it.click()));
  });
  await settle(page);
  await settle(page);
}

for (let monkey = 1; monkey <= MONKEYS; monkey++) {
  visit(`random use never shows an older program as current (seed ${monkey})`, async (page) => {
    let asOutdated = 0;
    for (let round = 0; round < ROUNDS; round++) {
      const seed = 7919 * monkey + round;
      const order = {
        seed,
        actions: ACTIONS_A_ROUND,
        keys: KEYS,
        typed: TYPED,
        programs: PROGRAMS,
      };
      const seen = await page.evaluate(meddle, order);
      assert.deepEqual(seen.asCurrent, []);
      asOutdated += seen.asOutdated;
      await calm(page);
      if ((await page.locator("main.stale, aside .empty").count()) > 0) continue;
      const trace = await download(page, "Trace");
      const { source: read, options } = JSON.parse(trace);
      assert.equal(read.text, await source(page));
      assert.equal(await page.locator("output").innerText(), `${options.regs} registers`);
      regscope(["check", "-"], trace);
    }
    assert.ok(asOutdated > 0, "no older picture was ever met, so none could have been caught");
    await choose(page, "Programs and examples", "Rotate in a loop");
    assert.match(await page.locator("main").textContent(), /k = a \* b/);
  });
}
