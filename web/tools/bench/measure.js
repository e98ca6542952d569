// The ways of timing the page. Each prints one row.

import { settle } from "../site.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {string} measure
 * @param {string} figure
 */
export function report(measure, figure) {
  console.log(measure.padEnd(58), figure);
}

/**
 * Reports how long the page's thread works after each action, until the picture is final.
 * @param {Page} page
 * @param {string} measure
 * @param {(sample: number) => Promise<unknown>} act
 */
export async function busy(page, measure, act, samples = 60) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const worked = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  };
  /** @type {number[]} */
  const times = [];
  for (let sample = 0; sample < samples; sample++) {
    const before = await worked();
    await act(sample);
    await page.evaluate(async () => {
      do for (let frames = 3; frames > 0; frames--) await new Promise(requestAnimationFrame);
      while (document.querySelector("[aria-busy=true]"));
    });
    times.push((await worked()) - before);
  }
  await devtools.detach();
  times.sort((a, b) => a - b);
  const [median, most, worst] = [0.5, 0.95, 1].map((share) =>
    times[Math.ceil(share * samples) - 1].toFixed(1),
  );
  report(measure, `median ${median}, 95th percentile ${most}, worst ${worst} ms`);
}

/**
 * Reports how long some work takes, and the longest task of the page's thread, during which input
 * must wait. Its processor time is given too, which other programs disturb less.
 * @param {Page} page
 * @param {string} measure
 * @param {() => Promise<unknown>} work
 */
export async function elapsed(page, measure, work) {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["toplevel"] });
  const start = performance.now();
  await work();
  await settle(page);
  const time = (performance.now() - start).toFixed(0);
  /** @type {{name: string, tid: number, dur?: number, tdur?: number, args: {name?: string}}[]} */
  const events = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  const threads = events.filter(({ args }) => args?.name === "CrRendererMain").map((it) => it.tid);
  const tasks = events.filter(({ tid }) => threads.includes(tid));
  const [clock, processor] = /** @type {const} */ (["dur", "tdur"]).map((field) =>
    (tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000).toFixed(0),
  );
  report(measure, `${time} ms; longest block ${clock} ms (${processor} of the processor)`);
}

/**
 * Reports the wasm memory, which never shrinks, and the JavaScript heap.
 * @param {Page} page
 * @param {string} measure
 */
export async function memory(page, measure) {
  const devtools = await page.context().newCDPSession(page);
  const wasm = await page.evaluate(async () => {
    const fetched = performance.getEntriesByType("resource").map((entry) => entry.name);
    const glue = await import(fetched.find((name) => name.endsWith("/regscope-web.js")) ?? "");
    return (await glue.default()).memory.buffer.byteLength;
  });
  const bytes = wasm + (await devtools.send("Runtime.getHeapUsage")).totalSize;
  report(measure, `${(bytes / 1e6).toFixed(0)} MB`);
}
