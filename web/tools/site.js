// Serves the built page from a sub-folder on loopback, and opens it in Chromium.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import sirv from "sirv";

/** @import { AddressInfo } from "node:net" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */

const FOLDER = "/course/regscope";
export const DIST = fileURLToPath(new URL("../../dist", import.meta.url));

/** Starts the server. `requests` lists the addresses that it is asked for. */
export async function serve(folder = DIST) {
  if (!existsSync(folder)) throw new Error("there is no dist/: run `cargo xtask site` first");
  /** @type {string[]} */
  const requests = [];
  const files = sirv(folder, { dev: true });
  let isReachable = true;
  const server = createServer((request, response) => {
    requests.push(request.url ?? "");
    if (!isReachable) return void request.socket.destroy();
    if (!request.url?.startsWith(`${FOLDER}/`)) return void response.writeHead(404).end();
    request.url = request.url.slice(FOLDER.length);
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}${FOLDER}/`,
    requests,
    /** @param {boolean} reachable */
    setReachable(reachable) {
      isReachable = reachable;
    },
    stop: () => void server.close(),
  };
}

/**
 * Starts the server and the browser.
 * @param {string[]} args For Chromium.
 */
export async function startSite(folder = DIST, args = []) {
  const server = await serve(folder);
  const { visit, stop } = await startBrowser(server.url, args);
  return { ...server, visit, stop: () => stop().then(server.stop) };
}

/**
 * Starts a browser for the page at `url`.
 * @param {string} url
 * @param {string[]} args
 */
export async function startBrowser(url, args = []) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });

  return {
    /**
     * Opens the page as a new visitor. Whatever goes wrong in it is added to `problems`.
     * @param {BrowserContextOptions} options
     */
    async visit(options = {}) {
      const viewport = { width: 1400, height: 800 };
      const context = await browser.newContext({ viewport, serviceWorkers: "block", ...options });
      context.setDefaultTimeout(15_000);
      /** @type {string[]} */
      const problems = [];
      context.on("weberror", (error) => problems.push(String(error.error())));
      context.on("console", (message) => {
        if (message.text().endsWith("blocked by Playwright")) return;
        if (["error", "warning"].includes(message.type())) problems.push(message.text());
      });
      context.on("request", (request) => {
        const address = request.url();
        if (!address.startsWith(url) && !address.startsWith("blob:")) problems.push(address);
      });
      const page = await context.newPage();
      await page.goto(url);
      await settle(page);
      return { page, problems };
    },

    stop: () => browser.close(),
  };
}

/**
 * Waits until the page has finished its work and drawn the result.
 * @param {Page} page
 */
export async function settle(page) {
  await page.locator("main[aria-busy=false]").waitFor();
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
  await page.evaluate(async () => {
    await document.fonts.ready;
    for (let frames = 3; frames > 0; frames--) await new Promise(requestAnimationFrame);
  });
}

/** @param {Page} page */
export async function currentStep(page) {
  return Number(await page.getByRole("slider").getAttribute("aria-valuenow"));
}

/**
 * Walks to a step with the arrow keys.
 * @param {Page} page
 * @param {number} step
 */
export async function stepTo(page, step) {
  const distance = step - (await currentStep(page));
  for (let count = Math.abs(distance); count > 0; count--) {
    await page.keyboard.press(distance > 0 ? "ArrowRight" : "ArrowLeft");
  }
}
