import assert from "node:assert/strict";
import { settle } from "../tools/site.js";
import { download, regscope, visit } from "./support.js";

const KEYS = [..."sxcSXC[]-+1234 ", "ArrowLeft", "ArrowRight", "Home", "End"];
const TYPED = ["\n", "x", " = ", "é", "a + 1\n", "goto loop\n", "}", "print k\n", "𝑥"];

/** Runs in the page: presses keys and buttons, edits and scrolls, often with no pause between. */
async function meddle({ keys, typed }) {
  let seed = 1;
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const pick = (items) => items[below(items.length)];
  const clickable =
    ".tabs button, .transport .control:not(.keys-button), .transport .group button, .registers button, .switch, .programs button:not([title=Delete]), .functions button, [data-step]";
  const actions = [
    () => dispatchEvent(new KeyboardEvent("keydown", { key: pick(keys) })),
    () =>
      pick(document.querySelectorAll(clickable)).dispatchEvent(
        new MouseEvent("click", { bubbles: true }),
      ),
    () => pick(document.querySelectorAll(".scroller, textarea")).scrollTo(below(300), below(900)),
    () => {
      if (below(6) > 0) return;
      const area = document.querySelector("textarea");
      const at = below(area.value.length + 1);
      area.setRangeText(pick(typed), at, at + below(4));
      area.dispatchEvent(new Event("input", { bubbles: true }));
    },
  ];
  for (let count = 0; count < 2000; count++) {
    pick(actions)();
    await (below(5) === 0 ? new Promise(requestAnimationFrame) : null);
  }
}

visit("random clicks, keys and edits leave a page that still works", async (page) => {
  await page.evaluate(meddle, { keys: KEYS, typed: TYPED });
  await page.locator(".backdrop").evaluateAll((all) => all.map((backdrop) => backdrop.click()));
  await page.getByRole("tab", { name: "Edit" }).click();
  await page.getByRole("textbox").fill("b = a + 1\nreturn b");
  await settle(page);
  const trace = await download(page, "Trace");
  assert.equal(JSON.parse(trace).source.text, "b = a + 1\nreturn b");
  regscope(["check", "-"], trace);
});
