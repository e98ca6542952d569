import assert from "node:assert/strict";
import { currentStep, settle } from "../tools/site.js";
import {
  choose,
  click,
  download,
  heading,
  openFile,
  press,
  regscope,
  source,
  stepUntil,
  visit,
} from "./support.js";

const open = (page, title) => choose(page, "Programs and examples", title);
const side = (page, n) => page.locator(".change section").nth(n).locator("li").allInnerTexts();
const code = (page) => page.locator(".assembly .code").allInnerTexts();

visit("a commute and a lea conversion show the code before and after, and why", async (page) => {
  await open(page, "Two addresses");
  await press(page, "Home");
  await stepUntil(page, "Swap the inputs of area");
  assert.deepEqual(await side(page, 0), ["area = imul b, c"]);
  assert.deepEqual(await side(page, 1), ["area = c", "area = imul area, b"]);
  assert.match(await page.locator(".candidates .current").innerText(), /c dies here/);
  await stepUntil(page, "Compute next with three addresses");
  assert.deepEqual(await side(page, 1), ["next = lea [b+8]"]);
});

visit("a line of assembly leads to its step, and a switch takes the lea away", async (page) => {
  await open(page, "Two addresses");
  await click(page, "Assembly", "tab");
  const line = page.locator(".assembly li", { hasText: "leaq" });
  assert.equal(await line.locator(".source").innerText(), "next = b + 8");
  await line.locator(".code").click();
  await settle(page);
  assert.equal(await heading(page), "Compute next with three addresses");

  await page.getByTitle("Machine", { exact: true }).click();
  await click(page, "Convert", "switch");
  assert.ok((await code(page)).every((text) => !text.startsWith("lea")));
  await press(page, "Escape");
  const args = ["trace", "-", "--target", "x86-64", "--regs", "6", "--without", "convert"];
  assert.equal(await download(page, "Trace"), regscope(args, await source(page)));
});

visit("a division's fixed registers are drawn, avoided and used", async (page) => {
  await open(page, "Fixed registers");
  const tooltips = await page.locator(".view svg title").allTextContents();
  for (const tip of [
    "Fixed: n must be in rax here",
    "Clobbered: rdx loses its content here",
    "Fixed: bits must be in rcx here",
  ]) {
    assert.ok(tooltips.includes(tip), tip);
  }
  await click(page, "Assembly", "tab");
  await stepUntil(page, "Move n to rax");
  const lines = await code(page);
  const division = lines.findIndex((text) => text.startsWith("idivq"));
  assert.equal(lines[division - 1], "cqto");
  assert.doesNotMatch(lines[division], /rax|rdx/);
  await page.locator(".assembly li.inserted").first().locator(".code").click();
  assert.ok((await currentStep(page)) > 0);
});

visit("any program can change machine, and a saved trace shows its assembly", async (page) => {
  assert.equal(await page.getByRole("tab", { name: "Assembly" }).count(), 0);
  await choose(page, "Machine", "Two-address");
  await press(page, "Home", "ArrowRight");
  assert.equal(await page.locator(".change").count(), 1);
  await choose(page, "Machine", "x86-64");
  await click(page, "Assembly", "tab");
  const lines = await code(page);
  assert.ok(lines.includes("ret"));
  await openFile(page, "saved.json", await download(page, "Trace"));
  assert.deepEqual(await code(page), lines);
});
