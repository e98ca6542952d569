// The lessons, as a student goes through them and as a lecturer brings one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { settle } from "../tools/site.js";
import { choose, click, heading, paste, press, source, visit } from "./support.js";

const COURSE = readFileSync(new URL("../../public/lessons/index.txt", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => line.replace(/^\S+ /, ""));

async function begin(page, title) {
  await choose(page, "Learn", title);
  await page.locator(".lesson").waitFor();
  await settle(page);
}

async function openLesson(page, markdown) {
  const file = { name: "mine.md", mimeType: "text/markdown", buffer: Buffer.from(markdown) };
  await page.locator("input[type=file]").setInputFiles(file);
  await page.locator(".lesson, .notice.error").first().waitFor();
  await settle(page);
}

visit("Next leads through every page of every lesson, each at its step", async (page) => {
  await begin(page, COURSE[0]);
  const place = page.locator(".lesson .eyebrow");
  const seen = new Set();
  for (let label = ""; label !== "Finish"; ) {
    const here = await place.textContent();
    seen.add(here.split(" · ")[1]);
    assert.deepEqual(await page.locator(".notice").allInnerTexts(), [], here);
    assert.ok(await heading(page), here);
    label = await page.locator(".onwards").innerText();
    await click(page, label);
    await place.filter({ hasText: here }).waitFor({ state: "detached" });
    await settle(page);
  }
  assert.deepEqual([...seen], COURSE);
});

visit("a reply gets its reason, and a term its definition on hover and on focus", async (page) => {
  await begin(page, "Spilling");
  assert.doesNotMatch(await page.locator(".lesson").innerText(), /Right|Not quite/);
  await page.locator("summary").last().click();
  assert.match(
    await page.locator("details[open]").innerText(),
    /Not quite\. This very instruction/,
  );
  const [first, second] = await page.locator(".term").all();
  await first.hover();
  assert.match(await page.getByRole("tooltip").innerText(), /number of values that are live/);
  await page.mouse.move(0, 0);
  await second.focus();
  assert.match(await page.getByRole("tooltip").innerText(), /keep a value in memory/);
});

visit("a student may wander off and come back, and keeps their own program", async (page) => {
  await paste(page, "print mine");
  await begin(page, "Spilling");
  await click(page, "Next");
  await press(page, "+", "Home");
  await click(page, "Show this page’s step again");
  assert.match(await heading(page), /Spill b/);
  await choose(page, "Programs and examples", "My program 1");
  assert.deepEqual([await source(page), await page.locator(".lesson").count()], ["print mine", 0]);
});

visit("a lecturer's lesson opens, and its markup stays text", async (page) => {
  const markup = "<img src=x onerror=alert(1)>";
  const blocks = "```tac\nsum = a + b\nprint sum\n```\n```show\nstep: sum gets\n```";
  await openLesson(page, `# ${markup}\n## ${markup}\n${blocks}\n${markup}\n\n![a](x) [live]`);
  assert.match(await heading(page), /^sum gets/);
  assert.match(await page.locator(".prose").innerText(), /<img src=x/);
  assert.equal(await page.locator(".lesson img").count(), 0);
  assert.equal(await page.locator(".term").count(), 1);
});

visit("a slip in a lecturer's lesson is named", async (page) => {
  await openLesson(page, "# Mine\n```show\nrgs: 2\n```");
  assert.match(await page.getByRole("alert").innerText(), /line 3: there is no setting `rgs`/);
  await openLesson(page, "# Mine\n```tac\nprint a\n```\n```show\nstep: Spill a\n```");
  await page.getByText("No step says “Spill a”").waitFor();
});
