// The style sheets need nothing that the oldest browsers in the manual lack.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { transform } from "lightningcss";
import { visit } from "./support.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

function oldest(name) {
  const [, major, minor] = new RegExp(`${name}\\s(\\d+)(?:\\.(\\d+))?`).exec(
    read("../../docs/page.md"),
  );
  return (major << 16) | (minor << 8);
}

const targets = { chrome: oldest("Chrome"), firefox: oldest("Firefox"), safari: oldest("Safari") };

/** Lightning CSS adds the prefixes and rewrites the features that its targets need. */
function assertNeedsNoHelp(sheet, filename) {
  // For this it prepares `light-dark()`, whether or not that is used.
  const css = sheet.replace(/color-scheme: [\w ]+;/g, "");
  const words = (options) =>
    new Set(
      String(transform({ filename, code: Buffer.from(css), ...options }).code).match(/[-\w]+/g),
    );
  const written = words({});
  assert.deepEqual(
    [...words({ targets })].filter((word) => !written.has(word)),
    [],
    filename,
  );
}

test("no style sheet needs a prefix or a rewriting", () => {
  for (const file of readdirSync(new URL("../styles", import.meta.url))) {
    assertNeedsNoHelp(read(`../styles/${file}`), file);
  }
  for (const rule of ["user-select: none", "--ink: light-dark(#000, #fff)"]) {
    assert.throws(() => assertNeedsNoHelp(`p { ${rule} }`, rule));
  }
});

visit("nor do the rules that the page makes as it runs", async (page) => {
  const rules = await page.evaluate(() =>
    document.adoptedStyleSheets.flatMap((sheet) => [...sheet.cssRules].map((it) => it.cssText)),
  );
  assert.match(rules.join(), /--ink/);
  assertNeedsNoHelp(rules.join("\n"), "adopted");
});
