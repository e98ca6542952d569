import assert from "node:assert/strict";
import { currentStep, settle } from "../tools/site.js";
import {
  cells,
  choose,
  click,
  download,
  heading,
  openFile,
  paste,
  pick,
  press,
  share,
  visit,
} from "./support.js";

const ALLOCATORS = [
  "Linear scan",
  "Local",
  "Poletto–Sarkar",
  "Chaitin–Briggs",
  "Iterated coalescing",
  "DSATUR",
  "Chordal",
];

const words = (page, selector) => page.locator(selector).innerText();
const places = async (page) => (await page.locator(".places li").allTextContents()).join(", ");

visit("another victim changes the cost, and can be undone", async (page) => {
  await press(page, "s");
  await pick(page, "evict a");
  assert.equal(await heading(page), "Spill a to make room for n");
  const [original, now] = [":first-child", ":last-child"].map((row) => `.figures tbody tr${row}`);
  const [before, after] = [(await cells(page, original))[6], (await cells(page, now))[6]];
  const cost = Number.parseInt(after, 10);
  assert.equal(after, `${cost} (+${cost - Number(before)})`);
  await click(page, "Undo");
  assert.equal(await heading(page), "Spill k to make room for n");
  assert.equal(await page.locator(".choices").count(), 0);
});

visit("an illegal choice is refused with its conflict, and changes nothing", async (page) => {
  await press(page, "s");
  await pick(page, "memory");
  assert.equal(
    await words(page, ".verdict"),
    "n must be in a register for instruction 4, n = c + 1.",
  );
  assert.equal(await heading(page), "Spill k to make room for n");
  assert.equal(JSON.parse(await download(page, "Trace")).options.choices, undefined);
});

visit("choices travel in a trace, which is set beside its original", async (page) => {
  await press(page, "s");
  await pick(page, "evict a");
  const [trace, figures] = [await download(page, "Trace"), await cells(page, ".figures")];
  await choose(page, "Programs and examples", "Reuse a register");
  await openFile(page, "chosen.json", trace);
  await page.getByRole("cell", { name: "Original" }).waitFor();
  assert.deepEqual(await cells(page, ".figures"), figures);
});

visit("choices travel in a link", async (page) => {
  await press(page, "s");
  await pick(page, "evict a");
  const figures = await cells(page, ".figures");
  const other = await page.context().newPage();
  await other.goto(await share(page));
  await other.getByRole("cell", { name: "Original" }).waitFor();
  assert.equal(await heading(other), "Spill a to make room for n");
  assert.deepEqual(await cells(other, ".figures"), figures);
});

visit("a cycle can be opened by a save, and its naive order is shown going wrong", async (page) => {
  await press(page, "c", "ArrowRight");
  await pick(page, "save one value aside");
  assert.match(await heading(page), /^Save x in s/);
  await click(page, "Show the naive order going wrong");
  assert.match(await words(page, ".reason"), /^This destroys A in r0/);
});

for (const allocator of ALLOCATORS) {
  visit(`${allocator} takes another choice, and is practised to a score`, async (page) => {
    await choose(page, "Allocator", allocator);
    while ((await page.locator(".choices").count()) === 0) {
      await press(page, "ArrowRight");
      const other = page.locator(".pick[aria-pressed=false]").first();
      if (await other.isVisible()) await other.click();
      await settle(page);
    }
    await press(page, "End");
    assert.match(await words(page, ".summary"), /✓ checked/);

    await click(page, "Practise");
    let [asked, right] = [0, 0];
    for (; (await page.locator(".score").count()) === 0; asked++) {
      const offered = page.locator(".pick");
      await offered.nth(asked % (await offered.count())).click();
      const outcome = page.locator(".practice.right, .verdict");
      if ((await outcome.innerText()).includes("✓ Right")) right++;
      else await page.getByRole("button", { name: "Show the answer" }).click();
      await page.getByRole("button", { name: "Next question" }).click();
      await page.locator(".score, .pick").first().waitFor();
    }
    assert.ok(right > 0 && right < asked);
    assert.equal(
      await words(page, ".total"),
      `${right} of ${asked} questions right at the first try`,
    );
    assert.match(await words(page, ".summary"), /✓ checked/);
    await click(page, "Done");
    assert.equal(await words(page, ".choices h3"), "WITH 1 CHOICE");
  });
}

visit(
  "practice gives a reason for a wrong answer, and nothing gives the right one away",
  async (page) => {
    await press(page, "s", "ArrowLeft", "p");
    const asked = await currentStep(page);
    assert.equal(await heading(page), "Where does n go?");
    await pick(page, "evict a");
    assert.match(await words(page, ".verdict"), /^a is needed again at 6\./);
    await press(page, "End", "ArrowRight", "s", "c", "]");
    assert.ok((await currentStep(page)) <= asked);
    await press(page, "End");
    assert.equal(
      await page.locator(".why .current, .landmark:visible, .export:visible").count(),
      0,
    );
    for (const tab of ["Result", "Run", "Compare"]) {
      await click(page, tab, "tab");
      assert.equal(await words(page, ".empty"), "This would give the answer away.");
    }
    await pick(page, "evict k");
    assert.equal(await heading(page), "Spill k to make room for n");
    await press(page, "Enter");
    assert.match(await words(page, ".eyebrow"), /question 2/i);
    await press(page, "+", "End");
    assert.match(await words(page, ".summary"), /✓ checked/);
  },
);

visit("any free register is right, and the run goes on from it", async (page) => {
  await paste(page, "a = 1\nb = a + a\nprint a, b\n");
  await click(page, "Practise");
  await pick(page, "r2");
  assert.match(await words(page, ".practice"), /✓ Right/);
  assert.equal(await heading(page), "a gets r2");
});

visit("Run follows values into a slot and back in time, with the arguments given", async (page) => {
  await click(page, "Run", "tab");
  await page.getByLabel("Arguments: a, b, c").fill("2, 5, 1");
  await page.locator(".run").click();
  await press(page, "ArrowRight", "ArrowRight", "ArrowRight");
  assert.equal(await heading(page), "s0 = r3");
  assert.equal(await places(page), "r0 a 2, r1 b 5, r2 c 1, r3 k 10, s0 k 10");
  assert.deepEqual(await cells(page, ".executed"), ["", "1", "0", "0", "0", "0"]);
  await press(page, "ArrowLeft");
  assert.deepEqual(await cells(page, ".executed"), ["", "0", "0", "0", "0", "0"]);
  await press(page, "End");
  assert.equal(await words(page, ".output"), "2\n5\n");
  assert.equal(await heading(page), "It returned 15");
  await page.getByLabel("Arguments: a, b, c").fill("2");
  assert.match(await words(page, ".verdict"), /takes 3 arguments/);
});

visit("an endless loop is stopped, and stepped back", async (page) => {
  await paste(page, "i = 0\nagain:\ni = i + 1\ngoto again\n");
  await click(page, "Run", "tab");
  await click(page, "Run to the end");
  await page.getByText(/^\d{5,} executed$/).waitFor();
  await click(page, "Stop");
  const executed = Number.parseInt(await words(page, ".transport .counter"), 10);
  await click(page, "Previous instruction");
  await page.getByText(`${executed - 1} executed`, { exact: true }).waitFor();
  assert.match(await places(page), new RegExp(`^r0 i ${Math.floor((executed - 2) / 2)},`));
});

visit("the playground orders typed moves three ways, and keeps them", async (page) => {
  await click(page, "Copies", "tab");
  const moves = page.getByLabel("Moves to make at once");
  await moves.fill("a, b = b, a");
  assert.deepEqual(await page.locator(".methods header p").allInnerTexts(), [
    "Wrong: b ends with B instead of A.",
    "Right, in 1 instruction.",
    "Right, in 3 instructions.",
  ]);
  await click(page, "With a scratch register");
  await press(page, "ArrowRight");
  assert.equal(await heading(page), "tmp = a");
  assert.match(await page.locator(".copy-graph").textContent(), /tmp/);
  await moves.fill("a = b\na = <b>");
  assert.match(await words(page, ".verdict"), /^Line 2: “<b>” is not a register/);
  await click(page, "A chain");
  await page.reload();
  await click(page, "Your own a = b; a = <b>");
  assert.equal(await moves.inputValue(), "a = b\na = <b>");
});

visit("in practice the stack has no lane before its spill", async (page) => {
  assert.match(await page.locator(".timeline-header").textContent(), /s0/);
  await press(page, "p");
  assert.doesNotMatch(await page.locator(".timeline-header").textContent(), /s0/);
});

visit("with no program, Run shows nothing of the one before", async (page) => {
  await click(page, "Run", "tab");
  await page.getByLabel("The machine").waitFor();
  await choose(page, "Programs and examples", "New program");
  await click(page, "Run", "tab");
  assert.equal(await page.getByLabel("The machine").count(), 0);
});
