// The first load, and the parts of the page that are fetched later. These need the release build.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { firstLoad } from "../tools/first-load.js";
import { settle, startSite } from "../tools/site.js";
import { choose, click, download, openFile, paste, source, visit } from "./support.js";

/** The aim is a picture within 1.5 s at 20 Mbit/s. A third of that is left for starting. */
const BUDGET_KB = 20_000 / 8;
const BRIL = "@main {\n  answer: int = const 42;\n  print answer;\n}\n";
const UNFETCHED = /could not be fetched/;

const site = await startSite();
after(site.stop);

test("the first load takes under a second at 20 Mbit/s with gzip, fonts included", async (t) => {
  const { names, gzip } = await firstLoad();
  t.diagnostic(`${gzip} KB`);
  for (const kind of [".wasm", ".woff2", ".css"]) assert.ok(names.some((it) => it.endsWith(kind)));
  assert.ok(gzip < BUDGET_KB, `${gzip} KB in ${names.join(", ")}`);
});

visit("the offline copy is not fetched before the first picture is drawn", async (page) => {
  await page.addInitScript(() => {
    navigator.serviceWorker.register = async () => {
      window.drawn = [document.querySelector(".timeline")?.textContent, document.fonts.status];
    };
  });
  await page.reload();
  const [picture, fonts] = await (await page.waitForFunction(() => window.drawn)).jsonValue();
  assert.match(picture, /k = a \* b/);
  assert.equal(fonts, "loaded");
});

/** Runs `body` on a page whose server has just gone away. `mend` brings that back. */
function cutOff(name, body, options) {
  test(name, async (t) => {
    site.setReachable(true);
    const { page } = await site.visit(options);
    t.after(() => page.context().close());
    if (options) await page.waitForFunction(() => navigator.serviceWorker.controller);
    site.setReachable(false);
    await body(page, () => site.setReachable(true));
  });
}

cutOff("a view that cannot be fetched says so, and comes on a second try", async (page, mend) => {
  await paste(page, "mine = a + b\nprint mine");
  await click(page, "Result", "tab");
  await page.getByRole("alert").getByText(UNFETCHED).waitFor();
  mend();
  await click(page, "Try again");
  assert.match(await page.getByRole("tabpanel", { name: "Result" }).innerText(), /Checked/);
  assert.equal(await source(page), "mine = a + b\nprint mine");
});

cutOff("a reader that cannot be fetched says so, and the text is kept", async (page, mend) => {
  await paste(page, BRIL);
  await page.getByText(UNFETCHED).first().waitFor();
  mend();
  await page.reload();
  await settle(page);
  assert.equal(await source(page), BRIL);
  await page.locator(".timeline").getByText("print answer").waitFor();
});

cutOff("a trace that cannot be written or read yet says so", async (page, mend) => {
  await choose(page, "Export", "Trace");
  await page.getByRole("alert").getByText(UNFETCHED).waitFor();
  await openFile(page, "saved.json", '{"version": 1, "source": {}, "events": []}');
  assert.match(await page.getByRole("alert").innerText(), /saved.json.*could not be fetched/);
  mend();
  assert.equal(JSON.parse(await download(page, "Trace")).version, 1);
});

async function useEveryPart(page) {
  await openFile(page, "saved.json", await download(page, "Trace"));
  await paste(page, BRIL);
  await click(page, "Control flow", "tab");
  await page.locator(".flow").getByText("print answer").waitFor();
  await choose(page, "Programs and examples", "Fixed registers");
  await page.locator(".flow").getByText("idiv").first().waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
}

cutOff("after one visit every part works offline", useEveryPart, { serviceWorkers: "allow" });

visit("the parts load from a server that does not know wasm's media type", async (page) => {
  await page.route("**/*.wasm", async (route) =>
    route.fulfill({ response: await route.fetch(), contentType: "application/octet-stream" }),
  );
  await useEveryPart(page);
});
