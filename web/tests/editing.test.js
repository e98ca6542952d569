import assert from "node:assert/strict";
import { settle } from "../tools/site.js";
import {
  choose,
  click,
  download,
  example,
  openFile,
  PROGRAMS,
  paste,
  press,
  regscope,
  reload,
  source,
  visit,
} from "./support.js";

const MINE = "größe = a + b\nreturn größe\n";

visit("an error is marked in place, and the last good picture stays", async (page) => {
  await paste(page, MINE);
  await page.keyboard.insertText("größe = größe + 1\ngoto nowhere");
  await settle(page);
  assert.equal(await page.locator(".source-line.faulty .number").innerText(), "4");
  assert.equal(await page.locator(".fault").innerText(), "nowhere");
  assert.match(await page.getByRole("alert").innerText(), /nowhere/);
  assert.match(await page.locator(".stale .timeline").textContent(), /größe = a \+ b/);
  await page.getByText("the last picture that worked").waitFor();

  await press(page, "ControlOrMeta+z");
  assert.equal(await page.locator(".stale, .faulty, [role=alert]").count(), 0);
});

visit("Play leaves the editor for a view with the reasons", async (page) => {
  await paste(page, MINE);
  await click(page, "Play");
  await page.getByRole("tab", { name: "Timeline", selected: true }).waitFor();
  assert.equal(await page.locator("aside.panel").isVisible(), true);
});

visit("the text and its options survive a reload", async (page) => {
  await paste(page, MINE);
  await click(page, "Fewer registers");
  await reload(page);
  assert.equal(await source(page), MINE);
  assert.equal(await page.locator("output").innerText(), "3 registers");
});

visit("examples and files never replace the student's text", async (page) => {
  await paste(page, MINE);
  await choose(page, PROGRAMS, "Rotate in a loop");
  assert.equal(await source(page), await example("rotate.tac"));
  await paste(page, "return 1");
  await openFile(page, "other.tac", "return 2");
  await reload(page);
  await choose(page, PROGRAMS, "My program 1");
  assert.equal(await source(page), MINE);
  await choose(page, PROGRAMS, "My program 2");
  assert.equal(await source(page), "return 1");
});

visit("a program is deleted only after asking", async (page) => {
  await paste(page, MINE);
  await page.getByTitle(PROGRAMS).click();
  page.once("dialog", (dialog) => dialog.dismiss());
  await click(page, "Delete");
  assert.equal(await source(page), MINE);
  page.once("dialog", (dialog) => dialog.accept());
  await click(page, "Delete");
  assert.equal(await page.getByText("My program 1").count(), 0);
});

visit("a file as Windows saves it gives the command line's trace", async (page) => {
  const text = `\ufeff${(await example("gcd.bril")).replaceAll("\n", "\r\n")}`;
  for (const encoding of ["utf8", "utf16le"]) {
    const bytes = Buffer.from(text, encoding);
    await openFile(page, `${encoding}.bril`, bytes);
    assert.equal(await download(page, "Trace"), regscope(["trace", "-", "--lang", "bril"], bytes));
  }
});

visit("a dropped file opens, and its language is shown", async (page) => {
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const data = new DataTransfer();
      data.items.add(new File([text], "dropped"));
      return data;
    },
    await example("gcd.bril"),
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await page.getByText("dropped", { exact: true }).waitFor();
  await click(page, "Edit", "tab");
  assert.equal(await page.locator(".language").innerText(), "Bril");
});

visit("a damaged trace is refused, and a wrong one is shown as wrong", async (page) => {
  const trace = await download(page, "Trace");
  await openFile(page, "cut.json", trace.slice(0, 900));
  assert.match(await page.getByRole("alert").innerText(), /Cannot open cut.json: .*not a whole/);
  assert.equal(await source(page), await example("rotate.tac"));

  const program = { language: "tac", text: "b = a + 1\nc = a + b\nreturn c" };
  const wrong = {
    version: 1,
    source: program,
    options: {},
    locations: { a: "r0", b: "r0", c: "r0" },
  };
  await openFile(page, "wrong.json", JSON.stringify(wrong));
  assert.match(await page.getByRole("alert").innerText(), /is wrong.\n.*a and b cannot share r0/);
});
