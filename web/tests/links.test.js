// Hostile and damaged links. REGSCOPE_FUZZ_SECONDS=600 makes a long run of the fuzzer, which keeps
// the link of a fault in fixtures/link-faults.txt, and begins with those ever after.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import { example, fragment, source, VERSION_1, visit } from "./support.js";

const SECONDS = Number(process.env.REGSCOPE_FUZZ_SECONDS ?? 0);
const FAULTS = new URL("fixtures/link-faults.txt", import.meta.url);
const VIEWS = "edit timeline control-flow liveness interference result assembly run copies";
const ALLOCATORS = "linear-scan local poletto chaitin-briggs iterated dsatur chordal";
const CHOICES = ["register", "next", "coalesce", "freeze", "fill"];
const NUMBERS = [0, 1, 2, 3, 7, 17, 31, 32, 33, 63, 64, 255, 256, 65535, 2 ** 31, 2 ** 32 - 1, -1];
const ODD = [null, true, "", "<b>", "\ud800", "\0", "\r", "x".repeat(3000), [], {}, 1e300, 0.5];

const pack = (bytes) => `#v1.${deflateSync(bytes).toString("base64url")}`;

/** Opens a link, and gives the page's refusal, if any. It throws if the page breaks or hangs. */
function open(page, link) {
  return page.evaluate(async (link) => {
    history.replaceState(null, "", location.pathname + link);
    dispatchEvent(new Event("hashchange"));
    const start = performance.now();
    do {
      await new Promise((resolve) => setTimeout(resolve));
      if (performance.now() - start > 30_000) throw new Error("the page hangs");
    } while (document.querySelector("[aria-busy=true]"));
    await new Promise(requestAnimationFrame);
    if (!document.querySelector(".app")) throw new Error(document.body.textContent);
    return document.querySelector(".app > .notice.error")?.textContent;
  }, link);
}

/** Gives a maker of links: states changed in one to three places, and then perhaps their bytes. */
async function mutator(seed) {
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const pick = (items) => items[below(items.length)];
  const index = JSON.parse(await example("index.json"));
  const fromExample = async ({ file, title, options }) => {
    const program = { title, text: await example(file), options, function: null, language: null };
    const inputs = { run_arguments: { main: "1 2" }, compare_arguments: "3", rival: { regs: 3 } };
    const progress = { stage: "asking", step: 12, tried: ["spill"], answered: 1, missed: [11] };
    const views = {
      looks: { zoom: 1, edge: [17, 2], charted: "local" },
      executed: 3,
      copies: { text: "a, b = b, a", method: "scratch", made: 2 },
      lesson: below(8) ? null : { source: { file: "hints.md" }, page: 1 },
      practice: below(2) ? null : { progress, choices: [] },
    };
    const typed = { is_exercise: false, answer: "a: r0", inputs };
    return { program: { ...program, ...typed }, view: "", step: 0, views };
  };
  const oldest = JSON.parse(inflateSync(Buffer.from(VERSION_1.slice(4), "base64url")));
  const states = [oldest, oldest, ...(await Promise.all(index.map(fromExample)))];
  const fields = (it) =>
    it && typeof it === "object" ? Object.keys(it).flatMap((k) => [[it, k], ...fields(it[k])]) : [];
  const all = states.flatMap(fields);
  const splice = (text, other) => {
    const [at, from] = [below(text.length + 1), below(other.length + 1)];
    return text.slice(0, at) + other.slice(from, from + below(30)) + text.slice(at + below(8));
  };
  const changed = (old, key) => {
    if (below(10) === 0) return pick([...ODD, ...NUMBERS]);
    if (typeof old === "number") return below(2) ? pick(NUMBERS) : old + below(7) - 3;
    if (typeof old === "boolean") return !old;
    if (typeof old === "string" && old.length > 20) return splice(old, pick(states).program.text);
    return structuredClone(pick(all.filter((it) => it[1] === key))?.[0][key]);
  };
  return () => {
    const state = structuredClone(pick(states));
    const { options } = state.program;
    [state.view, state.step] = [below(40) ? pick(VIEWS.split(" ")) : "compare", below(90)];
    if (below(3) === 0) options.allocator = pick(ALLOCATORS.split(" "));
    if (below(4) === 0) options.choices = [[below(50), pick(oldest.program.options.choices)[1]]];
    if (below(4) === 0)
      options.choices = [[below(50), pick(["spill", { [pick(CHOICES)]: below(70) }])]];
    for (let count = 1 + below(3); count > 0; count--) {
      const [holder, key] = pick(fields(state));
      holder[key] = changed(holder[key], key);
    }
    const json = JSON.stringify(state);
    const link = pack(below(10) ? json : splice(json, json));
    return below(10) ? link : splice(link, "%=.)é-_AZaz09");
  };
}

visit("no damaged link breaks the page", async (page) => {
  for (const link of readFileSync(FAULTS, "utf8").match(/.+/g) ?? []) await open(page, link);
  const seed = SECONDS ? Date.now() % 1e9 : 1;
  const [mutant, end] = [await mutator(seed), Date.now() + 1000 * SECONDS];
  let [count, refused] = [0, 0];
  for (; count < 150 || Date.now() < end; count++) {
    const link = mutant();
    try {
      refused += (await open(page, link)) ? 1 : 0;
    } catch (error) {
      appendFileSync(FAULTS, `${link}\n`);
      throw error;
    }
  }
  console.log(`${count} links, of which ${refused} were refused`);
  assert.ok(refused > count / 10 && refused < count * 0.8);
});

visit("a link may expand to 8 MiB, and one byte more is refused", async (page) => {
  const state = JSON.stringify({ program: { text: "print 7" }, view: "", step: 0 });
  assert.match(await open(page, pack(state.padEnd((8 << 20) + 1))), /more than 8 MiB/);
  assert.equal(await open(page, pack(state.padEnd(8 << 20))), undefined);
  assert.equal(await source(page), "print 7");
});

visit(
  "of a link that would fill the memory, little more than the limit is expanded",
  async (page) => {
    await page.evaluate(() => {
      const Real = DecompressionStream;
      window.taken = 0;
      window.DecompressionStream = function counting(format) {
        const real = new Real(format);
        const transform = (chunk, stream) => {
          window.taken += chunk.length;
          stream.enqueue(chunk);
        };
        const counter = new TransformStream({ transform });
        return { writable: counter.writable, readable: counter.readable.pipeThrough(real) };
      };
    });
    assert.match(await open(page, pack(Buffer.alloc(200 << 20))), /more than 8 MiB/);
    // Each byte of it stands for a thousand.
    assert.ok((await page.evaluate(() => window.taken)) < 16 << 10);
  },
);

visit("a link that nests deeply, is not UTF-8, or is all full stops is refused", async (page) => {
  const nested = `{"program":{"options":{"choices":${"[".repeat(100_000)}`;
  const latin = JSON.stringify({ program: { text: "print größe" }, view: "", step: 0 });
  assert.match(await open(page, pack(nested)), /damaged/);
  assert.match(await open(page, `#v1.${".".repeat(1e6)}x`), /damaged/);
  assert.match(await open(page, pack(Buffer.from(latin, "latin1"))), /damaged/);
  assert.equal(await open(page, `${fragment(JSON.parse(latin))}).`), undefined);
});
