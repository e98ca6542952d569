// Working offline, and what a new release does to a visitor, an open tab and what was stored.

import assert from "node:assert/strict";
import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { DIST, startSite } from "../tools/site.js";
import {
  choose,
  click,
  download,
  heading,
  openFile,
  openTab,
  PROGRAMS,
  paste,
  press,
  reload,
  selectedTab,
  source,
  visit,
} from "./support.js";

/** Runs `body` on a copy of the site, once its service worker is in charge. */
function hosted(name, body) {
  test(name, { timeout: 180_000 }, async (t) => {
    const folder = mkdtempSync(`${tmpdir()}/regscope-`);
    cpSync(DIST, folder, { recursive: true });
    const site = await startSite(folder);
    t.after(() => site.stop().then(() => rmSync(folder, { recursive: true })));
    const { page } = await site.visit({ serviceWorkers: "allow" });
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await body(page, site, (digit) => deploy(folder, digit));
  });
}

/** Replaces the site by one whose title, lessons and code's address differ. */
function deploy(folder, digit) {
  const [old, fresh] = [
    readdirSync(folder).find((it) => it.startsWith("code-")),
    `code-${digit.repeat(16)}`,
  ];
  const change = (file, edit) =>
    writeFileSync(`${folder}/${file}`, edit(readFileSync(`${folder}/${file}`, "utf8")));
  renameSync(`${folder}/${old}`, `${folder}/${fresh}`);
  change("index.html", (it) => it.replaceAll(old, fresh).replace(/<title>\w+/, `<title>${digit}`));
  change("offline.js", (it) => it.replaceAll(old, fresh).replace(/id: "\w+"/, `id: "${digit}"`));
  change(`${fresh}/lessons/hints.md`, (it) => it.replace(/^# .*/, `# Hints ${digit}`));
}

/** Opens a tab on the newest release, and waits until its service worker has taken over `page`. */
async function takeOver(page) {
  await page.evaluate(() => {
    window.taken = new Promise((resolve) => {
      navigator.serviceWorker.oncontrollerchange = () => resolve();
    });
  });
  const tab = await openTab(page);
  await page.evaluate(() => window.taken);
  return tab;
}

async function lessonTitle(page) {
  await choose(page, "Learn", "Hints");
  return (await page.locator(".lesson .eyebrow").textContent()).split(" · ")[1];
}

const releasesKept = (page) => page.evaluate(async () => (await caches.keys()).length);

hosted(
  "after one visit the page works offline, and still picks up a new release",
  async (page, site, deploy) => {
    site.setReachable(false);
    await reload(page);
    await press(page, "s");
    assert.match(await heading(page), /Spill k/);
    assert.match(await download(page, "SVG"), /<svg/);

    deploy("1");
    site.setReachable(true);
    await takeOver(page);
    site.setReachable(false);
    await reload(page);
    assert.equal(await page.title(), "1");
    assert.match(await heading(page), /Spill k/);
  },
);

hosted("an open tab keeps its own release through two newer ones", async (page, _, deploy) => {
  // The first release kept such files at the top of the site.
  const early = ["export-worker.js", "regscope-exporter_bg.wasm", "lessons/hints.md"];
  await page.evaluate(async (names) => {
    const cache = await caches.open((await caches.keys())[0]);
    for (const name of names) await cache.put(name, new Response(name));
  }, early);
  deploy("1");
  await (await takeOver(page)).close();
  deploy("2");
  const newest = await takeOver(page);
  assert.equal(await lessonTitle(newest), "Hints 2");

  await page.bringToFront();
  for (const name of early) {
    assert.equal(await page.evaluate(async (name) => (await fetch(name)).text(), name), name);
  }
  assert.equal(await lessonTitle(page), "Hints");
  assert.match(await download(page, "SVG"), /<svg/);
  await openFile(page, "saved.json", await download(page, "Trace"));
  await paste(page, "@main {\n  answer: int = const 42;\n  print answer;\n}\n");
  await choose(page, PROGRAMS, "Fixed registers");
  await click(page, "Control flow", "tab");
  await page.locator(".flow").getByText("idiv").first().waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);

  assert.equal(await releasesKept(page), 3);
  const last = await openTab(page);
  await Promise.all([page.close(), newest.close()]);
  for (let tries = 0; (await releasesKept(last)) > 1; tries++) {
    assert.ok(tries < 10, "the older releases are still kept");
    await reload(last);
  }
});

visit("all that the first release stored opens whole", async (page) => {
  const stored = JSON.parse(
    readFileSync(new URL("fixtures/storage-v1.json", import.meta.url), "utf8"),
  );
  await page.evaluate((stored) => Object.assign(localStorage, stored), stored);
  const tab = await openTab(page);
  assert.equal(await tab.locator(".programs").innerText(), "Week 3");
  assert.equal(await tab.getByLabel("Your allocation").inputValue(), "a: r0\nb: r1\nc: r1\nd: r0");
  assert.match(await tab.locator(".answer [role=status]").innerText(), /Correct/);
  assert.equal(await tab.evaluate(() => getComputedStyle(document.body).colorScheme), "dark");

  await choose(tab, PROGRAMS, "two.tac");
  const { options, listing } = JSON.parse(await download(tab, "Trace"));
  assert.deepEqual(
    [listing.name, options.regs, options.choices],
    ["twice", 3, [[5, { register: 2 }]]],
  );

  await click(tab, "Copies", "tab");
  assert.equal(await tab.getByLabel("Moves to make at once").inputValue(), "r0 = r1\nr1 = r0");
  await click(tab, "Your own p = q");

  // The reader took this text once, and now refuses it.
  await choose(tab, PROGRAMS, "My program 1");
  await reload(tab);
  assert.deepEqual(
    [await selectedTab(tab), await source(tab)],
    ["Edit", "d = b^2 - 4*a*c\nprint d\n"],
  );
  await tab.getByRole("alert").getByRole("button", { name: "Line 1" }).waitFor();
});
