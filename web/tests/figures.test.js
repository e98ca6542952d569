// A figure has one name and one number in every view, and a list that is cut short says so.

import assert from "node:assert/strict";
import { settle } from "../tools/site.js";
import {
  cells,
  choose,
  click,
  longProgram,
  openFile,
  PROGRAMS,
  paste,
  pick,
  press,
  regscope,
  source,
  type,
  visit,
} from "./support.js";

/** A row of a table of figures, under the keys of `--json`. */
async function row(table, index) {
  const names = (await table.locator("th").allTextContents()).slice(1);
  const numbers = (await table.locator("tbody tr").nth(index).locator("td").allInnerTexts()).slice(
    1,
  );
  return keyed(names, numbers);
}

const keyed = (names, numbers) =>
  Object.fromEntries(
    names.map((it, n) => [it.toLowerCase().replace(" ", "_"), Number.parseInt(numbers[n], 10)]),
  );

function assertPartOf(part, whole) {
  assert.ok(Object.keys(part).length >= 5);
  assert.deepEqual({ ...whole, ...part }, whole);
}

async function inResult(page) {
  await click(page, "Result", "tab");
  return keyed(
    ...(await Promise.all(["dt", "dd"].map((it) => page.locator(`.totals ${it}`).allInnerTexts()))),
  );
}

visit("Result, what-if, Compare, its charts, Run and the command line agree", async (page) => {
  const [json] = JSON.parse(regscope(["alloc", "-", "--json"], await source(page))).functions;
  assert.equal(json.swaps, 2);
  assertPartOf(await inResult(page), json);
  await press(page, "s");
  await pick(page, "evict a");
  const chosen = await inResult(page);
  assertPartOf(await row(page.locator(".figures"), 0), json);
  assertPartOf(await row(page.locator(".figures"), 1), chosen);

  await click(page, "Run", "tab");
  await type(page, "Arguments", "2 5 4");
  await click(page, "Run to the end");
  const executed = await row(page.locator(".executed"), 0);
  await click(page, "Compare", "tab");
  await type(page, "Arguments", "2 5 4");
  await page.getByText("Swaps executed").waitFor();
  assertPartOf(await row(page.locator(".counts").first(), 0), chosen);
  assert.deepEqual(await row(page.locator(".counts").first(), 1), executed);
  await page.getByText("With your 1 choice").waitFor();
  assert.equal(
    await page.locator(".charts circle").count(),
    await page.locator(".charts figure").count(),
  );
});

visit("a constant has a column, and an operand in memory is marked", async (page) => {
  await choose(page, PROGRAMS, "Remake a constant");
  await click(page, "Compare", "tab");
  assert.equal((await row(page.locator(".counts").first(), 0)).constants, 1);
  await paste(page, "fn main(a, b) {\n c = a + b\n d = c * b\n print a, b, c, d\n}");
  const { reloads } = await inResult(page);
  const listing = await page.locator(".listing").innerText();
  assert.equal(listing.match(/reload \w/g).length, reloads);
  assert.match(await page.locator(".in-memory").innerText(), /reload \w as an operand/);
});

visit("Compare counts nothing as executed in a function that was not run", async (page) => {
  await paste(
    page,
    "fn main(n) {\n if n > 0 goto done\n call rare(n)\ndone:\n}\nfn rare(m) { print m }",
  );
  await choose(page, "Function", "rare");
  await click(page, "Compare", "tab");
  await page.getByText("never calls `rare`").waitFor();
  assert.ok(!(await cells(page, ".counts")).includes("Executed"));
  await type(page, "Arguments", "0");
  await page.getByRole("cell", { name: "Executed" }).first().waitFor();
});

visit("the score lists every missed step", async (page) => {
  await press(page, "Home", "p");
  let asked = 0;
  for (; (await page.locator(".score").count()) === 0; asked++) {
    await click(page, "Show the answer");
    await click(page, "Next question");
  }
  await page.getByText(`and ${asked - 12} more`).click();
  assert.equal(await page.locator(".score li:visible").count(), asked);
});

visit(
  "a listing, the output, the stack and the choices say when they are cut short",
  async (page) => {
    await openFile(page, "long.tac", longProgram(400));
    await click(page, "Interference", "tab");
    await page.getByText(/^60 of \d+ instructions$/).waitFor();
    const names = Array.from({ length: 60 }, (_, n) => `v${n}`);
    const lines = names.map((name, n) => `${name} = a + ${n}`);
    await paste(
      page,
      [
        ...lines,
        ...Array(4)
          .fill(names.map((it) => `print ${it}`))
          .flat(),
      ].join("\n"),
    );
    await click(page, "Run", "tab");
    await page.getByText(/^And \d+ more slots/).waitFor();
    await click(page, "Run to the end");
    await settle(page);
    await page.getByText("The end of the output").waitFor();
    await paste(page, names.flatMap((name) => [`${name} = a + 1`, `print ${name}`]).join("\n"));
    await click(page, "Timeline", "tab");
    await choose(page, "Allocator", "Chaitin–Briggs");
    await press(page, "Home", "p");
    await page.getByText(/^and \d+ more, not offered$/).waitFor();
  },
);
