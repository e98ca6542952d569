// Links, frames, exercises and working offline.

import assert from "node:assert/strict";
import { currentStep, settle } from "../tools/site.js";
import {
  choose,
  click,
  download,
  fragment,
  openTab,
  paste,
  press,
  selectedTab,
  share,
  source,
  VERSION_1,
  visit,
} from "./support.js";

const SUMS = "c = a + b\nd = c * a\nprint d\n";

visit("a link holds the program, options, choices, view and step", async (page) => {
  await choose(page, "Programs and examples", "Three colours are too few");
  await press(page, "s", "3");
  const tab = await openTab(page, await share(page));
  assert.equal(await selectedTab(tab), "Control flow");
  assert.equal(await currentStep(tab), await currentStep(page));
  assert.equal(await download(tab, "Trace"), await download(page, "Trace"));
});

visit("a link of version 1 opens", async (page) => {
  const tab = await openTab(page, VERSION_1);
  assert.deepEqual([await selectedTab(tab), await currentStep(tab)], ["Interference", 17]);
  assert.match(await source(tab), /^live-in: b, c, f\n/);
  assert.equal(JSON.parse(await download(tab, "Trace")).options.choices.length, 6);
});

visit("opening a link, and editing its program, loses nothing of the student's", async (page) => {
  await paste(page, SUMS);
  const home = page.url();
  await page.goto(
    home + fragment({ program: { title: "My program 1", text: "print 1" }, view: "edit", step: 0 }),
  );
  await page.waitForFunction(() => document.querySelector("textarea").value === "print 1");
  await paste(page, "print 2");
  assert.equal(page.url(), home);
  await choose(page, "Programs and examples", "My program 1");
  assert.equal(await source(page), SUMS);
  await choose(page, "Programs and examples", "My program 2");
  assert.equal(await source(page), "print 2");
});

visit("a link that is cut short, damaged or newer says so", async (page) => {
  for (const [address, why] of [
    ...[3, 4, 60, -7, -1].map((end) => [VERSION_1.slice(0, end), /cut short/]),
    [fragment({ program: 7 }), /damaged/],
    ["#v2.abc", /newer regscope/],
  ]) {
    const tab = await openTab(page, address);
    assert.match(await tab.getByRole("alert").first().innerText(), why);
    assert.match(await source(tab), /pass their values round/);
  }
});

visit("markup in a link stays text, and impossible options are an error", async (page) => {
  const markup = "<img src=x onerror=alert(1)>";
  const program = {
    title: markup,
    text: `# ${markup}\n${SUMS}`,
    is_exercise: true,
    answer: markup,
  };
  const tab = await openTab(page, fragment({ program, view: markup, step: 1e6 }));
  assert.match(await tab.locator(".answer [role=status]").innerText(), /<img/);
  assert.equal(await tab.locator("img[src=x]").count(), 0);
  const none = { program: { text: SUMS, options: { regs: 200 } }, view: "", step: 0 };
  assert.match(await (await openTab(page, fragment(none))).locator("main").innerText(), /2 to 32/);
});

visit("an answer is marked and drawn, and the allocator's stays hidden", async (page) => {
  await paste(page, SUMS);
  const tab = await openTab(page, await share(page, { asExercise: true }));
  const verdict = () => tab.locator(".answer [role=status]").innerText();
  const answer = (text) =>
    tab
      .getByLabel("Your allocation")
      .fill(text)
      .then(() => settle(tab));
  await press(tab, "End");
  assert.doesNotMatch(await tab.locator(".scrubber").innerText(), /Allocate/);
  await click(tab, "Result", "tab");
  await tab.getByText("This would give the answer away.").waitFor();
  await click(tab, "Timeline", "tab");

  await answer("a: r0\nb: r1");
  assert.match(await verdict(), /to c and d/);
  await answer("a: r0\nb: r1\nc: r0\nd: r0");
  assert.match(await verdict(), /a and c cannot share r0: line \d \(c = a \+ b\) writes c/);
  await tab.locator(".timeline").getByText("destroys a in r0").waitFor();
  await answer("a: r3\nb: r1\nc: r1\nd: r0");
  await tab.reload();
  await settle(tab);
  assert.match(await verdict(), /Correct/);
  await answer("spill: a, b, c, d");
  assert.match(await verdict(), /Correct.*The allocator does it at cost 0/);
  await click(tab, "Show the allocator’s");
  assert.equal(await tab.locator(".answer").count(), 0);
});

visit("an embedded exercise has no chrome, and opens in the full page whole", async (page) => {
  const code = await share(page, { asExercise: true, field: "To embed in a page" });
  const notes = new URL("notes.html", page.url()).href;
  await page.route(notes, (route) =>
    route.fulfill({ contentType: "text/html", body: `<link rel=icon href=icon.svg>${code}` }),
  );
  await page.goto(notes);
  const frame = page.frameLocator("iframe");
  await frame.getByLabel("Your allocation").fill("a: r2");
  assert.equal(await frame.locator(".top-bar").isVisible(), false);
  assert.equal(await frame.getByText("Show the allocator’s").isVisible(), false);
  const [full] = await Promise.all([
    page.waitForEvent("popup"),
    frame.getByLabel("Open in the full page").click(),
  ]);
  await settle(full);
  assert.equal(await full.getByLabel("Your allocation").inputValue(), "a: r2");
  assert.equal(await full.locator(".top-bar").isVisible(), true);
});
