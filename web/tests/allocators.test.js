import assert from "node:assert/strict";
import { currentStep } from "../tools/site.js";
import {
  choose,
  click,
  download,
  heading,
  longProgram,
  openFile,
  paste,
  press,
  regscope,
  source,
  stepUntil,
  visit,
} from "./support.js";

const ALLOCATORS = {
  "linear-scan": "Linear scan",
  local: "Local",
  poletto: "Poletto–Sarkar",
  "chaitin-briggs": "Chaitin–Briggs",
  iterated: "Iterated coalescing",
  dsatur: "DSATUR",
  chordal: "Chordal",
};

const open = (page, title) => choose(page, "Programs and examples", title);
const graphTexts = (page) => page.locator(".graph text").allTextContents();
const cells = (row) => row.locator("td").allInnerTexts();

for (const [name, title] of Object.entries(ALLOCATORS)) {
  visit(`${title} is stepped to its end, and agrees with the command line`, async (page) => {
    await choose(page, "Allocator", title);
    const trace = await download(page, "Trace");
    assert.equal(trace, regscope(["trace", "-", "--allocator", name], await source(page)));
    await press(page, "Home");
    const steps = JSON.parse(trace).events.length;
    for (let step = 1; step <= steps; step++) {
      await page.keyboard.press("ArrowRight");
      assert.match(await page.locator(".eyebrow").textContent(), new RegExp(`^Step ${step} `));
      assert.notEqual(await heading(page), "");
    }
    assert.match(await page.locator(".summary").innerText(), /✓ checked/);
    for (const tab of ["Timeline", "Liveness", "Interference", "Result"]) {
      await click(page, tab, "tab");
      assert.match(await page.locator("section .picture").textContent(), /loop/, tab);
    }
  });
}

visit("the graph shows a potential spill on the stack, and a merge", async (page) => {
  await open(page, "Precoloured nodes");
  assert.equal(await page.locator("[data-edge]").count(), 12);
  await stepUntil(page, "c may have to be spilled");
  assert.deepEqual(await cells(page.locator(".candidates .current")), ["c", "2", "6", "0.33"]);
  assert.equal((await graphTexts(page)).filter((text) => text === "c").length, 2);
  await stepUntil(page, "Merge a and e");
  assert.ok((await graphTexts(page)).includes("a&e"));
});

visit("clicking an edge shows the instruction that caused it", async (page) => {
  await open(page, "Coalesce two copies");
  await page.locator("[data-edge]", { hasText: "writes e while f" }).click();
  await page.getByText("8 (e = mem[j + 8]) writes e while f is live.").last().waitFor();
  assert.match(await page.locator(".rewritten .current").innerText(), /e = mem/);
});

visit(
  "a book's choices are replayed, each round is rewritten, and a change drops them",
  async (page) => {
    await open(page, "Three colours are too few");
    await press(page, "s");
    assert.equal(await heading(page), "Spill f");
    await stepUntil(page, "Round 2: build the graph again");
    const added = await page.locator(".rewritten .inserted .code").allInnerTexts();
    assert.deepEqual(
      added.map((line) => line.trim()),
      ["f′1 = M[f]", "M[f] = f′2", "f′3 = M[f]"],
    );
    await click(page, "More registers");
    await press(page, "End");
    assert.match(await page.locator(".summary").innerText(), /no code inserted/);
  },
);

visit("a setting changes the graph", async (page) => {
  await open(page, "Most saturated first");
  assert.equal(await page.locator("[data-edge]").count(), 7);
  await page.getByTitle("Allocator", { exact: true }).click();
  await click(page, "Copies interfere", "switch");
  assert.equal(await page.locator("[data-edge]").count(), 8);
});

visit("the liveness table is filled in pass by pass", async (page) => {
  await open(page, "Three colours are too few");
  await click(page, "Liveness", "tab");
  const row = page.locator(".dataflow tr", { hasText: "b = f + c" });
  assert.deepEqual((await cells(row)).slice(2), ["c, f", "b", "b", "c, f", "b, +c, +f", "c, f"]);
  await row.click();
  assert.deepEqual((await cells(row)).slice(4), ["b", "c, f"]);
  assert.equal(await currentStep(page), 3);
  await press(page, "Home");
  assert.deepEqual((await cells(row)).slice(4), ["", ""]);
});

visit("the register file shows next uses, counts and dirty bits", async (page) => {
  await open(page, "One block at a time");
  await stepUntil(page, "Load a into r0");
  const rows = page.locator(".register-file tbody tr");
  assert.deepEqual(await cells(rows.nth(0)), ["r0", "a", "22", "1", "clean"]);
  assert.deepEqual(await cells(rows.nth(2)), ["r2", "b", "14", "3", "dirty"]);
});

visit("Compare counts what runs, for two configurations and in six charts", async (page) => {
  const text =
    "fn main(n) {\n s = 0\nloop:\n s = s + n\n n = n - 1\n if n > 0 goto loop\n print s\n}";
  await paste(page, text);
  await click(page, "Compare", "tab");
  const rival = page.locator(".side").nth(1);
  await rival.getByTitle("Allocator", { exact: true }).click();
  await page.locator(".choice").getByText("Local", { exact: true }).click();
  await page.getByLabel("Arguments").fill("100");
  await rival.locator("tr", { hasText: "202" }).waitFor();
  const executed = async (side) => (await cells(side.locator("tbody tr").nth(1))).join(" ");
  assert.equal(await executed(rival), "Executed 202 201 0 0 0");
  assert.equal(await executed(page.locator(".side").first()), "Executed 0 0 0 0 0");
  await page.locator(".charts figure").nth(5).waitFor();

  await page.getByLabel("Arguments").fill("ten");
  await page.getByText("Nothing is counted as executed").waitFor();
  assert.equal(await page.locator(".charts figure").count(), 3);
});

visit("a large graph falls back to the neighbourhood of the current node", async (page) => {
  await choose(page, "Allocator", "Iterated coalescing");
  await openFile(page, "long.tac", longProgram(3000));
  await press(page, "s");
  await page.getByText(/Neighbours only: \d+ nodes not shown/).waitFor();
  assert.ok((await page.locator("main *").count()) < 5000);
});
