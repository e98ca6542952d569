import assert from "node:assert/strict";
import { currentStep, settle } from "../tools/site.js";
import {
  choose,
  click,
  download,
  example,
  heading,
  openFile,
  paste,
  press,
  regscope,
  source,
  visit,
} from "./support.js";

const JUGGLE = `fn main(p, q, s) {
start:
  kept = p - q
  n = s * 2
again:
  left = phi(start: p, again: mid)
  mid = phi(start: q, again: right)
  right = phi(start: s, again: left)
  i = phi(start: n, again: j)
  print left
  j = i - 1
  if j > 0 goto again
done:
  out = left + kept
  return out
}
`;

const contents = async (page) =>
  (await page.locator(".contents tbody tr").last().locator("td").allInnerTexts()).slice(1);

visit("a pasted program is stepped through, exported and opened again", async (page) => {
  await paste(page, JUGGLE);
  await click(page, "Timeline", "tab");
  await press(page, "Home");
  await click(page, "Next spill");
  assert.equal(await heading(page), "Spill kept to make room for n");
  assert.match(await page.locator(".candidates .current").innerText(), /kept/);
  const spill = await currentStep(page);
  const picture = () => page.locator(".timeline").innerHTML();
  const atSpill = await picture();

  await press(page, "ArrowLeft");
  assert.equal(await currentStep(page), spill - 1);
  assert.notEqual(await picture(), atSpill);
  await press(page, "ArrowRight");
  assert.equal(await picture(), atSpill);

  await click(page, "Next cycle");
  assert.deepEqual(await contents(page), ["left", "mid", "right"]);
  await press(page, "ArrowRight");
  assert.equal(await page.locator(".copy-graph").getByText("✓").count(), 2);
  await press(page, "ArrowRight");
  assert.deepEqual(await contents(page), ["mid", "right", "left"]);

  const trace = await download(page, "Trace");
  assert.equal(trace, regscope(["trace", "-", "--lang", "tac", "--regs", "4"], JUGGLE));

  await choose(page, "Programs and examples", "Reuse a register");
  await openFile(page, "saved.json", trace);
  assert.equal(await source(page), JUGGLE);
  assert.equal(await page.locator("output").innerText(), "4 registers");
  await click(page, "Next spill");
  assert.equal(await picture(), atSpill);
  assert.equal(await download(page, "Trace"), trace);
});

visit("every example steps to its end in every view, as the command line does", async (page) => {
  for (const { file, title, options } of JSON.parse(await example("index.json"))) {
    await choose(page, "Programs and examples", title);
    const trace = await download(page, "Trace");
    const { regs, ssa, allocator = "linear-scan", ...others } = options;
    if (Object.keys(others).length === 0) {
      const flags = ["--lang", file.split(".")[1], "--regs", `${regs}`, "--allocator", allocator];
      const args = ["trace", "-", ...flags, ...(ssa ? ["--ssa"] : [])];
      assert.equal(trace, regscope(args, await example(file)), file);
    } else {
      // A book's choices have no flag, so the command line can only check the result.
      regscope(["check", "-"], trace);
    }
    for (const tab of ["Control flow", "Result", "Timeline"]) {
      await click(page, tab, "tab");
      await press(page, "Home", ...JSON.parse(trace).events.map(() => "ArrowRight"));
      assert.match(await page.locator(".summary").innerText(), /✓ checked/, file);
    }
  }
});

visit(
  "the page opens on intervals, and Play gives out registers until it is paused",
  async (page) => {
    assert.equal(await page.locator(".phase.current").innerText(), "Intervals");
    assert.ok((await page.locator(".timeline rect[data-value]").count()) >= 10);
    const start = await currentStep(page);
    await click(page, "Play");
    assert.equal(await page.locator(".phase.current").innerText(), "Allocate");
    await page.locator(`[aria-valuenow="${start + 2}"]`).waitFor();
    await press(page, " ");
    await page.getByRole("button", { name: "Play", exact: true }).waitFor();

    for (let presses = 0; presses < 4; presses++) await page.getByTitle("Speed").click();
    await press(page, " ");
    await page.getByText("✓ checked").waitFor();
    await page.getByRole("button", { name: "Play", exact: true }).waitFor();
  },
);

visit("the scrubber and the keys reach the phases", async (page) => {
  const phase = () => page.locator(".phase.current").innerText();
  await page.getByTitle("Slots", { exact: true }).click();
  assert.equal(await phase(), "Slots");
  await page.mouse.down();
  await page.mouse.move(0, 0);
  await page.mouse.up();
  assert.equal(await currentStep(page), 0);
  await press(page, "]", "]", "]");
  assert.equal(await phase(), "Allocate");
  await press(page, "?");
  assert.match(await page.getByRole("dialog").innerText(), /Previous or next cycle/);
  await press(page, "End", "Escape");
  assert.equal(await phase(), "Allocate");
});

visit("pointing at a value marks it in the other panel, and no other value", async (page) => {
  await press(page, "s");
  await page.locator(".why h2 code", { hasText: "k" }).hover();
  const marked = await page
    .locator(".timeline tspan[data-value]")
    .evaluateAll((all) =>
      all.filter((t) => getComputedStyle(t).stroke !== "none").map((t) => t.textContent),
    );
  assert.deepEqual([...new Set(marked)], ["k"]);
});

visit("clicking inserted code or a bar goes to the step that made it", async (page) => {
  await click(page, "Result", "tab");
  await page.locator(".listing .inserted", { hasText: "reload k" }).click();
  await settle(page);
  assert.match(await heading(page), /^Reload k/);
  assert.match(await page.locator(".listing .current").innerText(), /reload k/);

  await click(page, "Timeline", "tab");
  const bar = page.locator(".timeline rect[data-step]").first();
  const step = Number(await bar.getAttribute("data-step"));
  await bar.click();
  assert.equal(await currentStep(page), step);
});

visit("the register count, the SSA switch and the function picker run it again", async (page) => {
  await press(page, "End");
  await click(page, "More registers");
  assert.doesNotMatch(await page.locator(".summary").innerText(), /spill/);

  await choose(page, "Programs and examples", "Into SSA form");
  assert.match(await page.locator(".timeline").textContent(), /φ/);
  await click(page, "SSA", "switch");
  assert.equal(await page.getByText("φ").count(), 0);

  await choose(page, "Programs and examples", "Across a call");
  await page.getByTitle("Function", { exact: true }).click();
  await page.getByRole("searchbox").pressSequentially("dis");
  assert.deepEqual(await page.locator(".choice").allTextContents(), ["distance2 instructions"]);
  await press(page, "Enter");
  await press(page, "Home");
  assert.equal(await heading(page), "Allocate registers for distance");
});

visit(
  "on a phone every control is on the screen",
  async (page) => {
    await choose(page, "Programs and examples", "Across a call");
    for (const button of await page.locator("button:visible:not([role=tab])").all()) {
      const { x, y, width, height } = await button.boundingBox();
      assert.ok(
        x >= 0 && x + width <= 390 && y + height <= 844 && width >= 24,
        await button.innerHTML(),
      );
    }
    assert.ok((await page.locator(".timeline").boundingBox()).height > 280);
    // The row of tabs scrolls sideways.
    await click(page, "Result", "tab");
    await page.locator(".listing").waitFor();
  },
  { viewport: { width: 390, height: 844 } },
);

visit(
  "on a phone the code stays in sight while the view follows a copy",
  async (page) => {
    await press(page, "c", "ArrowRight");
    assert.ok((await page.locator(".timeline").evaluate((it) => it.scrollLeft)) > 0);
    const code = await page.locator(".pinned").getByText("exit:").boundingBox();
    const swap = await page.locator(".timeline").getByText("swap", { exact: true }).boundingBox();
    assert.ok(code.x > 0 && code.x + code.width < swap.x && swap.x + swap.width < 390);
  },
  { viewport: { width: 390, height: 844 } },
);
