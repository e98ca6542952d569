// Weighs everything that a new visitor fetches until the opening example is drawn and has stepped.

import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { DIST, settle, startSite } from "./site.js";

/** Gives the files, as the server was asked for them, and their size in KB of 1,000 bytes. */
export async function firstLoad() {
  const site = await startSite();
  try {
    const { page } = await site.visit();
    await page.keyboard.press("ArrowRight");
    await settle(page);
  } finally {
    await site.stop();
  }
  const folder = new URL(site.url).pathname;
  const asked = site.requests.map((path) => path.slice(folder.length) || "index.html");
  // This browser runs no service worker. The rest of the site comes after that file.
  const names = [...asked, "offline.js"];
  const files = names.map((name) => readFileSync(`${DIST}/${name}`));
  /** @param {(file: Buffer) => Buffer} compress */
  const weigh = (compress) =>
    Math.ceil(files.reduce((sum, file) => sum + compress(file).length, 0) / 1000);
  return { names, gzip: weigh(gzipSync), brotli: weigh(brotliCompressSync) };
}
