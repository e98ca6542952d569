// Markup stays text, whichever way it comes in. The content security policy is switched off here,
// so that it cannot hide a missing escape.

import assert from "node:assert/strict";
import { settle } from "../tools/site.js";
import {
  choose,
  click,
  download,
  fragment,
  openFile,
  paste,
  press,
  regscope,
  visit,
} from "./support.js";

const MARKUP = `"'></title></text></svg><img class=intruder src=x onerror="console.error(1)">`;
const NO_POLICY = { bypassCSP: true };

function bril(name) {
  const [a, b, label] = [`${name}a`, `${name}b`, `${name}l`];
  const instrs = [
    { op: "const", dest: a, type: "int", value: 1 },
    { op: "add", dest: b, type: "int", args: [a, name] },
    { label },
    { op: "print", args: [a, b] },
    { op: "print", args: [name] },
  ];
  const args = [{ name, type: "int" }];
  return JSON.stringify({ functions: [name, "other"].map((name) => ({ name, args, instrs })) });
}

async function assertInert(page, where) {
  assert.equal(await page.locator(".intruder, [onerror], [href^=javascript]").count(), 0, where);
}

/** Goes through every view at several steps, and through the menus that show names. */
async function tour(page) {
  let seen = 0;
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    for (const key of ["Home", "]", "]", "]", "End"]) {
      await press(page, key);
      await assertInert(page, await tab.innerText());
    }
    seen += (await page.locator("main").textContent()).includes("<img class=intruder") ? 1 : 0;
  }
  for (const menu of await page.locator(":is(.programs, .functions) > button").all()) {
    await menu.click();
    await assertInert(page, "a menu");
    await press(page, "Escape");
  }
  assert.ok(seen >= 8, "the markup is on the page, as text");
}

const inert = (route, body) => visit(`markup in ${route} stays text`, body, NO_POLICY);

inert("a program", async (page) => {
  await paste(page, bril(MARKUP));
  await choose(page, "Machine", "x86-64");
  await tour(page);
  assert.doesNotMatch(await download(page, "SVG"), /<img/);
});

inert("a file's name, and in an error", async (page) => {
  const name = "<img class=intruder src=x>";
  await openFile(page, `${name}.json`, `{"version": 1, "source": "${name}"}`);
  assert.match(await page.getByRole("alert").innerText(), /<img.*<img/);
  await assertInert(page);
  await openFile(page, `${name}.json`, bril("a").replace('"add"', `"${name}"`));
  assert.match(await page.getByRole("alert").innerText(), /<img/);
  await assertInert(page);
});

inert("each text of a trace", async (page) => {
  const trace = JSON.parse(await download(page, "Trace"));
  await openFile(page, "named.json", regscope(["trace", "-"], bril(MARKUP)));
  await tour(page);
  const { listing } = trace;
  listing.blocks.fill(MARKUP);
  for (const line of listing.insts) line[0] &&= line[0] + MARKUP;
  await openFile(page, "marked.json", JSON.stringify(trace));
  await page.getByRole("tab", { name: "Result" }).click();
  await page.locator(".listing", { hasText: "<img class=intruder" }).waitFor();
  await assertInert(page);
  for (const reg of Object.keys(listing.registers)) listing.registers[reg] = MARKUP;
  await openFile(page, "misnamed.json", JSON.stringify(trace));
  assert.match(await page.getByRole("alert").innerText(), /misnames the register/);
  await assertInert(page);
});

inert("a link", async (page) => {
  const program = { title: MARKUP, text: bril(MARKUP), function: MARKUP, answer: MARKUP };
  await page.goto(page.url() + fragment({ program, view: MARKUP, step: 3 }));
  await page.locator(".programs", { hasText: "<img" }).waitFor();
  await tour(page);
  await click(page, "Share");
  const code = await page.getByLabel("To embed in a page").inputValue();
  const parse = (code) => new DOMParser().parseFromString(code, "text/html").body.children.length;
  assert.equal(await page.evaluate(parse, code), 1);
  await press(page, "Escape");
  await choose(page, "Learn", "Allocate it yourself");
  assert.match(await page.locator(".answer [role=status]").innerText(), /<img/);
  await assertInert(page);
});

inert("a lesson", async (page) => {
  const lesson = [
    `# ${MARKUP}\n## ${MARKUP}`,
    `\`\`\`tac\nprint a # ${MARKUP}\n\`\`\`\n\`\`\`show\nstep: ${MARKUP}\n\`\`\``,
    `${MARKUP} \`${MARKUP}\` [${MARKUP}][live]`,
    "<div class=intruder>\n<script>console.error(1)</script>\n</div>",
    "[a](javascript:console.error(1)) <javascript:console.error(1)> [b](&#106;avascript:1)",
    `[c](https://example.org/" class="intruder 'x" class="intruder') ![d](x)`,
    '```x" class="intruder\ncode\n```',
  ].join("\n\n");
  await openFile(page, "mine.md", lesson);
  assert.match(await page.locator(".prose").innerText(), /<script>/);
  assert.equal(await page.locator(".lesson :is(img, script)").count(), 0);
  await assertInert(page);
});

inert("the playground's moves and a run's arguments", async (page) => {
  for (const [tab, field] of [
    ["Copies", ".moves textarea"],
    ["Run", ".run-arguments input"],
  ]) {
    await click(page, tab, "tab");
    await page.locator(field).fill("<img/class=intruder> = <b>");
    await settle(page);
    await assertInert(page, tab);
    await page.locator(field).fill("<img/class=intruder> 1 2");
    await settle(page);
    assert.match(await page.locator("main").innerText(), /Cannot run|<img/);
    await assertInert(page, tab);
  }
});
