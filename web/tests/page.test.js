import assert from "node:assert/strict";
import { test } from "node:test";
import { startSite } from "../tools/site.js";

test("the page starts from a sub-folder", async (t) => {
  const site = await startSite();
  t.after(site.stop);
  const { page, problems } = await site.visit();
  assert.equal(await page.locator("h1").innerText(), "regscope");
  assert.deepEqual(problems, []);
});
