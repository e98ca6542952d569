// Runs the `serve` of an installed regscope, or of xtask, in its own folder, and uses the page in Chromium.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { currentStep, settle, startBrowser } from "./site.js";

/** @import { Page } from "playwright-core" */

const program = process.argv[2];

/** @param {Page} page */
async function use(page) {
  const first = await currentStep(page);
  await page.keyboard.press("ArrowRight");
  await settle(page);
  assert.equal(await currentStep(page), first + 1);
  await page.keyboard.press("s");
  await page.locator(".why h2", { hasText: "Spill k" }).waitFor();
  await page.getByRole("tab", { name: "Control flow" }).click();
  await page.locator(".flow svg").waitFor();
  await page.getByTitle("Export", { exact: true }).click();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.locator(".choice").getByText("SVG", { exact: true }).click(),
  ]);
  assert.match(await readFile(await file.path(), "utf8"), /<svg/);
}

/** @param {Page} page */
async function inspectCode(page) {
  const fetched = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((entry) => entry.name),
  );
  const modules = fetched.filter((address) => address.endsWith(".wasm"));
  assert.ok(modules.length > 0);
  for (const address of modules) {
    const response = await fetch(address);
    assert.equal(response.headers.get("content-encoding"), "gzip");
    assert.ok(!(await response.text()).includes(`${homedir()}/.`), `${address} names the builder`);
  }
}

const server = spawn(program, ["serve", "--port", "0"], {
  cwd: dirname(program),
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const [said] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)\//.exec(String(said)) ?? [];
  assert.ok(url && port, "regscope serve gave no address");
  const second = spawnSync(program, ["serve", "--port", port], {
    encoding: "utf8",
    timeout: 600_000,
  });
  assert.deepEqual([second.status, /is taken/.test(second.stderr)], [1, true]);

  const browser = await startBrowser(url);
  try {
    const { page, problems } = await browser.visit({ serviceWorkers: "allow" });
    await use(page);
    await inspectCode(page);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    server.kill();
    await once(server, "exit");
    await page.reload();
    await settle(page);
    await use(page);
    assert.deepEqual(problems, []);
  } finally {
    await browser.stop();
  }
  console.log(`${program} serves a page that steps, online and offline.`);
} finally {
  server.kill();
}
