// What each view shows outlasts leaving it and a reload, and travels in a link.

import assert from "node:assert/strict";
import { currentStep, settle } from "../tools/site.js";
import {
  choose,
  click,
  download,
  fragment,
  heading,
  openFile,
  openTab,
  PROGRAMS,
  paste,
  pick,
  press,
  receive,
  reload,
  selectedTab,
  share,
  type,
  visit,
} from "./support.js";

const TWO = "fn main(n) {\n  call twice(n)\n}\nfn twice(m) {\n  k = m + m\n  print k\n}\n";

/** All that can be read on the page, with what is typed, pressed and drawn. */
const seen = (page) =>
  page.locator(".app").evaluate((app) => {
    const shown = (selector) =>
      [...app.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    return {
      words: app.textContent,
      typed: shown("input, textarea").map((it) => it.value),
      marked: shown("[aria-pressed=true], [aria-selected=true], .current").map(
        (it) => it.textContent,
      ),
      drawn: shown(".charts svg, .graph svg").map((it) => it.innerHTML),
      zoom: app.querySelector(".flow")?.style.cssText,
    };
  });

async function swept(page) {
  if ((await selectedTab(page)) === "Compare")
    await page.locator(".charts figure").first().waitFor();
  await settle(page);
  return seen(page);
}

const SET_UPS = {
  async Copies(page) {
    await click(page, "Copies", "tab");
    await click(page, "A fan");
    await click(page, "With a scratch register");
    await press(page, "ArrowRight", "ArrowRight");
  },
  async Compare(page) {
    await click(page, "Compare", "tab");
    await page.locator(".side").nth(1).getByTitle("Machine").click();
    await page.locator(".choice").getByText("x86-64", { exact: true }).click();
    await page.locator(".side").nth(1).getByText("rax").first().waitFor();
    await type(page, "Arguments", "7 8 9");
    await page.locator(".key").getByText("DSATUR").click();
  },
  async "Run, in another function"(page) {
    await paste(page, TWO);
    await choose(page, "Function", "twice");
    await click(page, "Run", "tab");
    await type(page, "Arguments: m", "21");
    await click(page, "Next instruction");
    await click(page, "Next instruction");
    assert.match(await page.locator(".places").innerText(), /42/);
  },
  async "Control flow"(page) {
    await click(page, "Control flow", "tab");
    await click(page, "Zoom out");
  },
  async Interference(page) {
    await choose(page, PROGRAMS, "Coalesce two copies");
    await page.locator("[data-edge]", { hasText: "writes e while f" }).click();
  },
  async "a what-if choice on an example"(page) {
    await press(page, "s");
    await pick(page, "evict a");
  },
  async "a lesson's page, away from its step"(page) {
    await choose(page, "Learn", "Spilling");
    await click(page, "Next");
    await press(page, "ArrowRight");
  },
  async "a lecturer's own lesson"(page) {
    await openFile(
      page,
      "mine.md",
      "# Mine\n## One\n```tac\nprint a\n```\n## Two\nThe *second* page.",
    );
    await click(page, "Next");
  },
  async "a practice under way"(page) {
    await paste(page, "a = 1\nb = a + a\nprint a, b\n");
    await click(page, "Practise");
    await pick(page, "r2");
    await click(page, "Next question");
    await click(page, "Show the answer");
  },
  async "an answer"(page) {
    await choose(page, "Learn", "Allocate it yourself");
    await type(page, "Your allocation", "a: r0\nb: r1");
  },
};

for (const [name, setUp] of Object.entries(SET_UPS)) {
  visit(`${name} is the same after another tab, after a reload, and in a link`, async (page) => {
    await setUp(page);
    const [before, tab] = [await swept(page), await selectedTab(page)];
    await click(page, "Liveness", "tab");
    await click(page, tab, "tab");
    assert.deepEqual(await swept(page), before, "after another tab");
    await reload(page);
    assert.deepEqual(await swept(page), before, "after a reload");
    await click(page, "Liveness", "tab");
    await reload(page);
    const other = await receive(page);
    await click(other, tab, "tab");
    assert.deepEqual(await swept(other), before, "in a link made in another view");
    assert.deepEqual(await swept(await receive(other)), before, "in a link");
  });
}

visit(
  "a reload keeps what was done with a link, and following it again starts afresh",
  async (page) => {
    const link = await share(page);
    const [tab, first] = [await openTab(page, link), await currentStep(page)];
    await press(tab, "s");
    await pick(tab, "evict a");
    await reload(tab);
    assert.equal(await heading(tab), "Spill a to make room for n");
    await tab.goto("about:blank");
    await tab.goto(link);
    await settle(tab);
    assert.deepEqual([await currentStep(tab), await tab.locator(".choices").count()], [first, 0]);
  },
);

visit("an example keeps its choices and arguments until they are forgotten", async (page) => {
  const choices = async (tab) => JSON.parse(await download(tab, "Trace")).options.choices?.length;
  await press(page, "s");
  await pick(page, "evict a");
  await choose(page, "Allocator", "Linear scan");
  await click(page, "Run", "tab");
  await type(page, "Arguments", "9 8 7");
  await choose(page, PROGRAMS, "Reuse a register");
  await press(page, "+");
  await choose(page, PROGRAMS, "Rotate in a loop");

  const tab = await openTab(page);
  await click(tab, "Run", "tab");
  assert.deepEqual(
    [await choices(tab), await tab.getByLabel("Arguments").inputValue()],
    [1, "9 8 7"],
  );
  await tab.getByTitle(PROGRAMS).click();
  await click(tab, "Forget your choices and arguments");
  await press(tab, "Escape");
  assert.deepEqual(
    [await choices(tab), await tab.getByLabel("Arguments").inputValue()],
    [undefined, "3 5 7"],
  );
  await choose(tab, PROGRAMS, "Reuse a register");
  assert.equal(await tab.locator("output").innerText(), "2 registers");
});

visit("a link cannot bring a lesson's HTML, nor name a file that is no lesson", async (page) => {
  const open = (source) =>
    openTab(
      page,
      fragment({
        program: { text: "print 1" },
        view: "",
        step: 0,
        views: { lesson: { source, page: 9 } },
      }),
    );
  const marked = await open({ markdown: "# A\n```tac\nprint a\n```\n<img src=x>" });
  assert.match(await marked.locator(".prose").innerText(), /<img src=x>/);
  const astray = await open({ file: "../index.html" });
  assert.match(await astray.getByRole("alert").innerText(), /there is no lesson/);
  assert.match(await astray.locator(".timeline").textContent(), /print 1/);
});
