// The content security policy. The browser reports each violation on the console, so every other
// test shows that the page itself raises none.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { serve, startSite } from "../tools/site.js";

const [site, elsewhere] = [await startSite(), await serve()];
after(() => site.stop().then(elsewhere.stop));

/** Markup that leaves a mark if it takes effect, and the directive that must stop it. */
const INJECTIONS = [
  ["<script>window.ran = true</script>", "script-src"],
  ['<img src="icon.svg" onload="window.ran = true">', "script-src"],
  ['<svg><animate onbegin="window.ran = true" attributeName="x" dur="1s"/></svg>', "script-src"],
  ['<a id="bait" href="javascript:void(window.ran = true)">a</a>', "script-src"],
  ['<script src="data:text/javascript,window.ran = true"></script>', "script-src"],
  ['<iframe srcdoc="<script>top.ran = true</script>"></iframe>', "script-src"],
  ["<style>main { display: none }</style>", "style-src"],
  [`<script src="${elsewhere.url}offline.js"></script>`, "script-src"],
  [`<img src="${elsewhere.url}icon.svg">`, "img-src"],
  [`<iframe src="${elsewhere.url}"></iframe>`, "frame-src"],
  [`<base href="${elsewhere.url}">`, "base-uri"],
  [`<form action="${elsewhere.url}"><button id="bait"></button></form>`, "form-action"],
];

/** Puts markup in the page as a missing escape would, and gives the page and what was logged. */
async function inject(markup, options) {
  const { page, problems } = await site.visit(options);
  await page.evaluate((markup) => {
    const host = markup.startsWith("<base") ? document.head : document.body;
    host.append(document.createRange().createContextualFragment(markup));
    document.getElementById("bait")?.click();
  }, markup);
  return { page, problems };
}

for (const [markup, directive] of INJECTIONS) {
  test(`the policy stops ${markup.replace(elsewhere.url, "ELSEWHERE/")}`, async (t) => {
    const { page, problems } = await inject(markup);
    t.after(() => page.context().close());
    const report = new RegExp(`Content Security Policy.*${directive}`, "s");
    const isReported = () =>
      problems.some((it) => report.test(it) || it.includes(`'${directive}'`));
    for (let left = 200; left > 0 && !isReported(); left--) await setTimeout(50);
    assert.ok(isReported(), String(problems));
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.ok(await page.evaluate(() => document.querySelector("main").checkVisibility()));
    assert.deepEqual(elsewhere.requests, []);
  });
}

test("without the policy, the same scripts do run", async () => {
  for (const [markup] of INJECTIONS.filter(([markup]) => markup.includes("ran"))) {
    const { page } = await inject(markup, { bypassCSP: true });
    await page.waitForFunction(() => window.ran);
    await page.context().close();
  }
});

test("a script may neither evaluate text nor call another origin", async () => {
  const { page } = await site.visit();
  const outcomes = await page.evaluate(async (address) => {
    // The debugger's own call is exempt from the policy, and a later task is not.
    await new Promise((resolve) => window.setTimeout(resolve));
    const attempts = [async () => new Function("")(), () => fetch(address, { mode: "no-cors" })];
    return (await Promise.allSettled(attempts.map((it) => it()))).map((it) => it.reason?.name);
  }, elsewhere.url);
  assert.deepEqual(outcomes, ["EvalError", "TypeError"]);
  assert.deepEqual(elsewhere.requests, []);
});

test("a page of another origin may embed it", async () => {
  const { page } = await site.visit();
  const notes = `${elsewhere.url}notes.html`;
  const body = `<iframe width="900" height="640" src="${page.url()}?embed"></iframe>`;
  await page.route(notes, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.context().grantPermissions(["local-network-access"]);
  await page.goto(notes);
  await page.frameLocator("iframe").locator(".timeline").getByText("k = a * b").first().waitFor();
});

test("a PNG is drawn with its embedded fonts, as it would be without the policy", async () => {
  const pictures = [];
  for (const bypassCSP of [false, true]) {
    const { page } = await site.visit({ bypassCSP });
    await page.getByTitle("Export", { exact: true }).click();
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      page.locator(".choice").getByText("PNG", { exact: true }).click(),
    ]);
    pictures.push(await readFile(await file.path()));
  }
  assert.ok(pictures[0].equals(pictures[1]));
});
