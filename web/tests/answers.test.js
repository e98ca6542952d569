// A typed answer is kept, and is handed in when the student means it to be.

import assert from "node:assert/strict";
import { settle } from "../tools/site.js";
import {
  choose,
  click,
  fragment,
  openTab,
  paste,
  press,
  receive,
  source,
  type,
  visit,
} from "./support.js";

const ANSWER = "a: r0\nb: r1\nc: r1\nd: r0";
const exercise = (text) =>
  fragment({ program: { title: "Week 1", text, is_exercise: true }, view: "timeline", step: 99 });
const SUMS = "c = a + b\nd = c * a\nprint d\n";

const answer = (page) => page.getByLabel("Your allocation").inputValue();

async function dialogSays(page, asExercise) {
  await click(page, "Share");
  await page.getByRole("checkbox").setChecked(asExercise);
  await settle(page);
  const words = await page.getByRole("dialog").getByRole("status").innerText();
  await press(page, "Escape");
  return words;
}

visit(
  "a student's link has the answer, however it is made, and the dialog says so",
  async (page) => {
    const student = await openTab(page, exercise(SUMS));
    await type(student, "Your allocation", ANSWER);
    assert.equal(await answer(await receive(student)), ANSWER);
    await click(student, "Show the allocator’s");
    for (const asExercise of [false, true]) {
      assert.match(await dialogSays(student, asExercise), /^Your answer is in this link/);
      const marker = await receive(student, { asExercise });
      assert.equal(await answer(marker), ANSWER);
      if (!asExercise) await click(marker, "Check it again");
      assert.match(await marker.locator(".answer [role=status]").innerText(), /Correct/);
    }
  },
);

visit("whoever sets an exercise gives no answer away, and is told", async (page) => {
  await paste(page, SUMS);
  await choose(page, "Learn", "Allocate it yourself");
  await page.keyboard.type("a: r0");
  assert.equal(await answer(page), "a: r0");
  assert.match(await dialogSays(page, true), /^Your answer is not in this link/);
  assert.equal(await answer(await receive(page, { asExercise: true })), "");
});

visit(
  "a blank exercise opens with the answer that was typed for it, and says whose",
  async (page) => {
    await type(await openTab(page, exercise(SUMS)), "Your allocation", ANSWER);
    const again = await openTab(page, exercise(SUMS));
    assert.equal(await answer(again), ANSWER);
    await again.getByText("This link has no answer in it").waitFor();
    assert.equal(await answer(await openTab(page, exercise(`${SUMS}print a\n`))), "");
  },
);

visit("an earlier answer comes back under the exercise's own registers", async (page) => {
  const student = await openTab(page, exercise(SUMS));
  await type(student, "Your allocation", ANSWER);
  await click(student, "Show the allocator’s");
  await click(student, "More registers");
  const again = await openTab(page, exercise(SUMS));
  assert.deepEqual(
    [await answer(again), await again.locator("output").innerText()],
    [ANSWER, "4 registers"],
  );
});

visit("each frame of a page keeps its own answer and text, until it starts again", async (page) => {
  const [home, notes] = [page.url(), new URL("notes.html", page.url()).href];
  const links = [
    exercise(SUMS),
    exercise("print p, q\n"),
    fragment({ program: { text: "print 1" }, view: "edit", step: 0 }),
  ];
  const frames = links.map(
    (link) => `<iframe width=1200 height=500 src="${home}?embed${link}"></iframe>`,
  );
  const body = `<link rel=icon href=icon.svg>${frames.join("")}`;
  await page.context().route(notes, (route) => route.fulfill({ contentType: "text/html", body }));
  const frame = (tab, index) => tab.frameLocator("iframe").nth(index);
  const holds = async (tab, typed) => {
    for (const it of tab.frames().slice(1)) await settle(it);
    const now = [
      await answer(frame(tab, 0)),
      await answer(frame(tab, 1)),
      await source(frame(tab, 2)),
    ];
    assert.deepEqual(now, typed);
  };
  await page.goto(notes);
  await frame(page, 0).getByLabel("Your allocation").fill(ANSWER);
  await frame(page, 1).getByLabel("Your allocation").fill("p: r3");
  await frame(page, 2).getByLabel("Program", { exact: true }).fill("print 2");
  await page.reload();
  await holds(page, [ANSWER, "p: r3", "print 2"]);
  await Promise.all([
    page.waitForEvent("framenavigated"),
    page.frames()[1].evaluate(() => location.reload()),
  ]);
  await holds(page, [ANSWER, "p: r3", "print 2"]);
  await frame(page, 2).getByLabel("Start again").click();
  await holds(page, [ANSWER, "p: r3", "print 1"]);

  const later = await page.context().newPage();
  await later.goto(notes);
  await holds(later, [ANSWER, "p: r3", "print 1"]);
  assert.match(await source(await openTab(page, home)), /pass their values round/);
});

visit("a lesson's exercise keeps its answer while the pages turn", async (page) => {
  await choose(page, "Learn", "Linear scan");
  while ((await page.locator(".answer").count()) === 0) await click(page, "Next");
  await type(page, "Your allocation", "a: r1");
  await click(page, "Previous page");
  assert.equal(await page.getByLabel("Your allocation").count(), 0);
  await click(page, "Next");
  assert.equal(await answer(page), "a: r1");
  await click(page, "Show this page’s step again");
  assert.equal(await answer(page), "a: r1");
});
