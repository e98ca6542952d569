// Photographs the built page after a list of actions.

import { ACTIONS, act } from "./actions.js";
import { startSite } from "./site.js";

const USAGE = `Usage: cargo xtask screenshot OUT.png [ACTION...]

  size=390x844   scale=2         the window, and its pixel density
  example=TITLE  file=PATH       what to open
  lesson=TITLE                   or an entry of the Learn menu
  function=NAME  regs=N          what to allocate
  allocator=TITLE  machine=TITLE how
  tab=TITLE      step=N          where to look
  seek=0.5       until=WORDS     or so far along the scrubber, or on to a heading
  click=NAME     key=KEY         press a button by its name, or a key: s, x, c, End, ArrowRight
  type=TEXT      hover=SELECTOR  type at the caret, or point at something
  button=TEXT                    press a button by the words on it
  shot=MORE.png                  take another picture on the way`;

const [out, ...words] = process.argv.slice(2);
const scale = words.find((word) => word.startsWith("scale="));
const actions = [...words.filter((word) => word !== scale), `shot=${out}`];
if (!out || actions.some((word) => !Object.hasOwn(ACTIONS, word.split("=")[0]))) {
  console.error(USAGE);
  process.exit(2);
}

const site = await startSite();
const deviceScaleFactor = Number(scale?.split("=")[1] ?? 1);
const { page, problems } = await site.visit({ deviceScaleFactor });
try {
  await act(page, ...actions);
} finally {
  for (const problem of problems) console.error(problem);
  process.exitCode = problems.length > 0 ? 1 : 0;
  await site.stop();
}
