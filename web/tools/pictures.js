// Makes the pictures in docs/images from the built page: the stills, and the README's animation.

import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import UPNG from "upng-js";
import { act } from "./actions.js";
import { currentStep, settle, startSite } from "./site.js";

/** @import { Page } from "playwright-core" */

const STILLS = {
  "spill.png": ["key=s"],
  "cycle.png": ["key=c", "key=ArrowRight"],
  "lesson.png": ["lesson=Spilling"],
  "coalesce.png": ["example=Precoloured nodes", "until=Merge a and e"],
};
/** The animation lingers on the first step that has each of these in its explanation. */
const STOPS = [/would like the register of/, /^Spill k/m, /has a cycle/, /^Exchange/, /^Exchange/];
const [PASSING_MS, STOP_MS] = [110, 1350];
const COLOURS = 256;

const image = (/** @type {string} */ name) =>
  fileURLToPath(new URL(`../../docs/images/${name}`, import.meta.url));

/**
 * Presses Play, and photographs each step from the first hint to the end.
 * @param {Page} page
 */
async function film(page) {
  await act(page, "key=Home", "until=would like", "key=ArrowLeft");
  // Play's timer is worked by hand, so that no step is missed on a slow machine.
  const timer = await page.evaluateHandle(() => {
    const timer = { tick() {} };
    const setInterval = (/** @type {() => void} */ tick) => Object.assign(timer, { tick }) && 0;
    Object.assign(window, { setInterval });
    return timer;
  });
  await act(page, "key=Space");
  const last = Number(await page.getByRole("slider").getAttribute("aria-valuemax"));
  const stops = [...STOPS];
  const frames = [];
  for (let step = await currentStep(page); step <= last; step++) {
    const why = await page.locator(".why :is(h2, .reason)").allInnerTexts();
    const isStop = stops[0]?.test(why.join("\n")) && stops.shift();
    const picture = UPNG.decode(new Uint8Array(await page.screenshot()).buffer);
    frames.push({ picture, delay: isStop || step === last ? STOP_MS : PASSING_MS });
    await timer.evaluate((timer) => timer.tick());
    await settle(page);
  }
  if (stops.length > 0) throw new Error(`no step says ${stops[0]}`);
  return frames;
}

const site = await startSite();
try {
  for (const [name, actions] of Object.entries(STILLS)) {
    await act((await site.visit()).page, ...actions, `shot=${image(name)}`);
  }
  const viewport = { width: 1340, height: 800 };
  const frames = await film((await site.visit({ viewport })).page);
  const pixels = frames.map(({ picture }) => UPNG.toRGBA8(picture)[0]);
  const delays = frames.map(({ delay }) => delay);
  const animation = UPNG.encode(pixels, viewport.width, viewport.height, COLOURS, delays);
  await writeFile(image("play.png"), new Uint8Array(animation));
  const seconds = delays.reduce((sum, delay) => sum + delay) / 1000;
  console.log(`play.png: ${seconds} s, ${Math.round(animation.byteLength / 1000)} KB`);
} finally {
  await site.stop();
}
