import assert from "node:assert/strict";
import { settle } from "../tools/site.js";
import { choose, click, download, longProgram, openFile, paste, press, visit } from "./support.js";

const elements = (page) => page.locator("main *").count();

visit("of 12,000 instructions only those in view are drawn, and the view follows", async (page) => {
  await openFile(page, "long.tac", longProgram(12_000));
  await press(page, "S");
  for (const tab of ["Timeline", "Result", "Control flow"]) {
    await click(page, tab, "tab");
    assert.match(await page.locator("section .picture").textContent(), /v11999/, tab);
    assert.ok((await elements(page)) < 5000, tab);
  }
});

visit("a function of many blocks shows those around the step", async (page) => {
  const block = (_, n) => `b${n}: x = x + ${n}\nif x > y goto b${n + 2}\n`;
  await openFile(
    page,
    "blocks.tac",
    `${Array.from({ length: 400 }, block).join("")}b400: print x\nb401: return x`,
  );
  await click(page, "Control flow", "tab");
  await press(page, "Home", "ArrowRight", "ArrowRight");
  await page.getByText(/Showing 60 of \d+ blocks/).waitFor();
  assert.match(await page.locator(".flow").textContent(), /b401:/);
  const drawn = () => page.locator(".flow").getByText("out", { exact: true }).count();
  const atLifeSize = await drawn();
  await click(page, "Zoom out");
  await click(page, "Zoom out");
  assert.ok((await drawn()) > atLifeSize);
});

visit(
  "a long text is edited a part at a time, and nothing outside the part changes",
  async (page) => {
    const text = longProgram(12_000);
    await paste(page, text);
    await page.getByText("Editing lines 1 to 2000 of 12002").waitFor();
    await click(page, "Later lines");
    await page.getByRole("textbox").focus();
    await page.keyboard.insertText("goto nowhere\n");
    await settle(page);
    assert.equal(await download(page, "Program"), text.replace("v2005 =", "goto nowhere\nv2005 ="));

    await click(page, "Earlier lines");
    await click(page, "Line 2001");
    assert.equal(await page.locator(".fault").innerText(), "nowhere");
  },
);

visit("choosing another program cancels a long run", async (page) => {
  const file = {
    name: "long.tac",
    mimeType: "text/plain",
    buffer: Buffer.from(longProgram(100_000)),
  };
  await page.locator("input[type=file]").setInputFiles(file);
  await page.getByText("Allocating…").waitFor();
  await choose(page, "Programs and examples", "Reuse a register");
  await press(page, "End");
  assert.match(await page.locator(".summary").innerText(), /no code inserted/);
});

visit("a step restyles what it changes, and not the whole picture", async (page) => {
  await openFile(page, "long.tac", longProgram(500));
  await press(page, "s");
  const browser = page.context().browser();
  await browser.startTracing(page, { categories: ["devtools.timeline"] });
  await press(page, "ArrowRight");
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const restyled = traceEvents.reduce((sum, { args }) => sum + (args.elementCount ?? 0), 0);
  assert.ok(restyled > 0 && restyled < (await page.locator(".timeline *").count()) / 2);
});

visit("an export shows its progress, and can be cancelled", async (page) => {
  await openFile(page, "long.tac", longProgram(40_000));
  const names = [];
  page.on("download", (file) => names.push(file.suggestedFilename()));
  await page.getByTitle("Export", { exact: true }).click();
  await page.getByText("CSV", { exact: true }).evaluate(async (entry) => {
    entry.click();
    await new Promise(requestAnimationFrame);
    const notice = document.querySelector(".working");
    if (notice.textContent.includes("Exporting…")) notice.querySelector("button").click();
  });
  await settle(page);
  await download(page, "Program");
  assert.deepEqual([names, page.workers()], [["long.tac"], []]);
});
