import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import {
  click,
  download,
  fragment,
  openFile,
  openTab,
  paste,
  reload,
  selectedTab,
  source,
  visit,
} from "./support.js";

const POWER = "d = b^2 - c\nreturn d\n";
const alert = (page) => page.getByRole("alert").first().innerText();

visit("the editor says which name is taken as a constant", async (page) => {
  await paste(page, "k = j + 1\nprint k < LAST\n");
  assert.match(await page.locator("p.notice").innerText(), /`LAST` is taken as a named constant/);
  await paste(page, "live-in: LAST, j\nk = j + 1\nprint k < LAST\n");
  assert.equal(await page.locator("p.notice").count(), 0);
});

visit("a link to a text that is refused opens in the editor, with the reason", async (page) => {
  const link = fragment({ program: { title: "Old", text: POWER }, view: "timeline", step: 7 });
  const tab = await openTab(page, link);
  assert.deepEqual([await selectedTab(tab), await source(tab)], ["Edit", POWER]);
  assert.match(await alert(tab), /`b xor 2`/);
});

visit("a saved text that is refused is still there after a reload", async (page) => {
  await paste(page, POWER);
  await reload(page);
  assert.equal(await source(page), POWER);
  assert.match(await alert(page), /`b xor 2`/);
});

visit("an older trace opens whole though its text is refused", async (page) => {
  const saved = await readFile(new URL("fixtures/trace-v1-caret.json", import.meta.url), "utf8");
  await openFile(page, "old.json", saved);
  assert.match(await page.locator(".timeline").textContent(), /d = b \^ t1/);
  assert.deepEqual(JSON.parse(await download(page, "Trace")).result, JSON.parse(saved).result);
  await click(page, "Run", "tab");
  await page.getByText(/`b xor 2`/).waitFor();
});
