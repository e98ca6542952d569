// Photographs the built page after a list of actions.

import { startSite } from "./site.js";

const [out, ...words] = process.argv.slice(2);
const site = await startSite();
const { page, problems } = await site.visit();
for (const word of words) await page.keyboard.press(word);
await page.screenshot({ path: out });
await site.stop();
for (const problem of problems) console.error(problem);
