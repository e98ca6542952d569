// Themes, large type, the keyboard, screen readers and phones.

import assert from "node:assert/strict";
import axe from "axe-core";
import { currentStep, settle } from "../tools/site.js";
import { choose, click, heading, press, visit } from "./support.js";

const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };

async function audit(page, where) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const grave = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return grave.map(({ id, nodes }) => `${where}: ${id} in ${nodes[0].html.slice(0, 160)}`);
}

async function auditViews(page, where) {
  const found = [];
  for (const name of await page.getByRole("tab").allInnerTexts()) {
    await click(page, name, "tab");
    found.push(...(await audit(page, `${where}, ${name}`)));
  }
  return found;
}

for (const colorScheme of ["light", "dark"]) {
  visit(
    `axe finds nothing serious in any view, in the ${colorScheme} theme`,
    async (page) => {
      await press(page, "c");
      const found = await auditViews(page, "linear scan");
      await choose(page, "Programs and examples", "Precoloured nodes");
      await press(page, "s");
      found.push(...(await auditViews(page, "colouring")));
      assert.deepEqual(found, []);
    },
    { colorScheme },
  );

  visit(
    `axe finds nothing serious in what-if, practice or a run, in the ${colorScheme} theme`,
    async (page) => {
      const found = [];
      await press(page, "s");
      for (const name of ["evict a", "memory", "Practise", "memory", "Show the answer"]) {
        await page.getByRole("button", { name }).click();
        await settle(page);
        found.push(...(await audit(page, name)));
      }
      await press(page, "p");
      await click(page, "Run", "tab");
      await press(page, ...Array(8).fill("ArrowRight"));
      assert.deepEqual([...found, ...(await audit(page, "running"))], []);
    },
    { colorScheme },
  );

  visit(
    `axe finds nothing serious in menus, dialogs, a lesson or an exercise, in the ${colorScheme} theme`,
    async (page) => {
      const found = [];
      for (const name of [
        "Programs and examples",
        "Allocator",
        "Learn",
        "Export",
        "Display",
        "Share",
        "Keys",
      ]) {
        await page.getByTitle(name, { exact: true }).click();
        await page.locator(".popup, dialog[open]").waitFor();
        found.push(...(await audit(page, name)));
        await press(page, "Escape");
      }
      await choose(page, "Learn", "Spilling");
      await page.locator("summary").first().click();
      await page.locator(".term").first().focus();
      found.push(...(await audit(page, "lesson")));
      await choose(page, "Programs and examples", "Rotate in a loop");
      await choose(page, "Learn", "Allocate it yourself");
      await page.getByLabel("Your allocation").fill("a, b, c, k, n, x, y, z, i, j, r: r0");
      await settle(page);
      assert.deepEqual([...found, ...(await audit(page, "exercise"))], []);
    },
    { colorScheme },
  );
}

visit("the theme follows the system, until one is chosen and remembered", async (page) => {
  const look = async () => [
    await page.locator("body").evaluate((body) => getComputedStyle(body).color),
    await page.locator(".timeline-header svg").innerHTML(),
  ];
  const light = await look();
  await page.emulateMedia({ colorScheme: "dark" });
  await settle(page);
  const dark = await look();
  assert.ok(dark.every((part, index) => part !== light[index]));
  await press(page, "t");
  await page.reload();
  await settle(page);
  assert.deepEqual(await look(), light);
  await choose(page, "Display", "As the system");
  assert.deepEqual(await look(), dark);
});

const overflow = (page) =>
  page.evaluate(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    return [scrollWidth - innerWidth, scrollHeight - innerHeight];
  });

visit("large type is larger, and still fits the screen", async (page) => {
  const height = async () => (await page.locator(".why .eyebrow").first().boundingBox()).height;
  const usual = await height();
  await press(page, "l");
  assert.ok((await height()) > 1.25 * usual);
  assert.deepEqual(await overflow(page), [0, 0]);
});

visit("each step's sentence is announced", async (page) => {
  await press(page, "s");
  const said = await page.locator("[aria-live=polite]").textContent();
  assert.ok(said.startsWith(`Step ${await currentStep(page)}. ${await heading(page)}. `), said);
  assert.ok(said.endsWith(await page.locator(".reason").innerText()), said);
});

visit("the keyboard alone reaches the menus, the views and the transport", async (page) => {
  const focused = () =>
    page.evaluate(() => document.activeElement.title || document.activeElement.textContent);
  async function tabTo(name) {
    for (let presses = 0; !(await focused()).startsWith(name); presses++) {
      assert.ok(presses < 80, `${name} is out of reach`);
      await page.keyboard.press("Tab");
    }
    await press(page, "Enter");
  }
  for (const name of ["Programs and examples", "Choose a victim", "Control flow", "Next spill"]) {
    await tabTo(name);
  }
  assert.match(await heading(page), /Spill last/);
  assert.ok(await page.locator(".flow").isVisible());
});

visit(
  "with reduced motion nothing is animated",
  async (page) => {
    const animated = await page.evaluate(() => {
      document.querySelector("main").classList.add("stale");
      const styles = [...document.querySelectorAll("*")].map((it) => getComputedStyle(it));
      return styles.filter((it) => it.transitionDuration !== "0s" || it.animationName !== "none")
        .length;
    });
    assert.equal(animated, 0);
  },
  { reducedMotion: "reduce" },
);

visit(
  "on a phone every view fits, and leaves room for the picture",
  async (page) => {
    for (const name of await page.getByRole("tab").allInnerTexts()) {
      await click(page, name, "tab");
      const { x, width } = await page.getByRole("tab", { selected: true }).boundingBox();
      assert.ok(x >= 0 && x + width <= 390, name);
      assert.deepEqual(await overflow(page), [0, 0], name);
      assert.ok((await page.locator("section.panel").boundingBox()).height > 280, name);
    }
  },
  PHONE,
);
