// The main path in Firefox, which Puppeteer drives as it is installed, over WebDriver BiDi.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { serve } from "../tools/site.js";

test("in Firefox a student steps, edits, shares, answers and takes a lesson", async (t) => {
  const site = await serve();
  t.after(site.stop);
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
  });
  t.after(() => browser.close());
  const problems = [];
  async function open(address) {
    const page = await browser.newPage();
    page.on("pageerror", (error) => problems.push(String(error)));
    await page.setViewport({ width: 1400, height: 800 });
    await page.goto(address);
    await page.waitForSelector("main[aria-busy=false]");
    return page;
  }
  let page = await open(site.url);
  const shows = (selector, words) =>
    page.waitForFunction(
      (selector, words) => document.querySelector(selector)?.textContent.includes(words),
      {},
      selector,
      words,
    );
  const choose = async (menu, title) => {
    await page.click(`[title="${menu}"]`);
    await page.locator(`.choice ::-p-text(${title})`).click();
  };

  await page.keyboard.press("s");
  await shows(".why h2", "Spill k");
  await shows(".timeline", "k = a * b");
  await page.keyboard.press("End");
  await shows(".summary", "✓ checked");

  await choose("Programs and examples", "New program");
  await page.locator(".editor textarea").click();
  await page.keyboard.type("sum = a + b\nprint sum");
  await shows(".timeline", "print sum");

  await page.click("[title=Share]");
  const link = await (await page.waitForSelector("#share-link")).evaluate((field) => field.value);
  page = await open(link);
  await shows(".timeline", "sum = a + b");

  await choose("Learn", "Allocate it yourself");
  await page.locator("#answer").click();
  await page.keyboard.type("a: r0, b: r1, sum: r1");
  await shows(".answer", "Correct");

  await choose("Learn", "Spilling");
  await shows(".lesson", "Spilling");
  assert.deepEqual(problems, []);
});
