// If the wasm fails to load, panics or runs out of memory, this puts the student's texts in the
// place of the page. It is loaded apart from the rest, and asks nothing of the wasm.

/** @typedef {{title?: string, text?: string, answer?: string}} Draft */

/** A longer text can only be downloaded, since a text area would take seconds to lay it out. */
const LONGEST_SHOWN = 200_000;

/** @type {Map<string, Draft>} The drafts that storage would not take. */
const unsaved = new Map();
let hasBroken = false;

addEventListener("unsaved", (event) => {
  const { key, ...draft } = /** @type {CustomEvent} */ (event).detail;
  if (draft.title === undefined) unsaved.delete(key);
  else unsaved.set(key, draft);
});
addEventListener("unhandledrejection", ({ reason }) => consider(reason));
addEventListener(
  "error",
  ({ error, target }) =>
    consider(target instanceof HTMLScriptElement ? new Error("a script is missing") : error),
  { capture: true },
);
// A broken wasm's listeners must hear nothing more. These come first, since they are added first.
const LEAVING = ["beforeunload", "pagehide", "visibilitychange"];
for (const type of ["keydown", "pointerover", "hashchange", "drop", ...LEAVING]) {
  addEventListener(type, (event) => hasBroken && silence(event), { capture: true });
}

/** @param {unknown} error */
function consider(error) {
  if (hasBroken || !(error instanceof Error)) return;
  // Once anything is thrown through the wasm, its locks and its memory cannot be trusted.
  const isWasms = error instanceof WebAssembly.RuntimeError || /wasm/.test(error.stack ?? "");
  const hasLoaded = document.querySelector(".app") !== null;
  if (hasLoaded && !isWasms) return;
  hasBroken = true;
  const cause = "regscope has stopped: it ran out of memory, or met a fault of its own";
  rescue(hasLoaded ? cause : "regscope could not start", error);
}

/**
 * @param {string} title
 * @param {Error} error
 */
function rescue(title, error) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("rescue"));
  const [page, entry] = document.importNode(template.content, true).children;
  Object.assign(page.querySelector("h1") ?? {}, { textContent: title });
  Object.assign(page.querySelector(".muted") ?? {}, { textContent: String(error) });
  for (const [text, name] of texts()) page.append(offer(entry, name, text));
  const [reload, afresh] = page.querySelectorAll("button");
  reload.onclick = () => location.reload();
  afresh.onclick = () => {
    // The program that was open may be what breaks the page.
    inStorage((storage) => {
      storage.removeItem("regscope.current");
      for (const key of keysOf(sessionStorage, "regscope.tab.")) sessionStorage.removeItem(key);
    });
    history.replaceState(null, "", location.pathname + location.search);
    location.reload();
  };
  document.body.replaceChildren(page);
}

/** @param {Event} event */
function silence(event) {
  event.stopImmediatePropagation();
  if (event.type === "beforeunload" && unsaved.size > 0) event.preventDefault();
}

/** Each text once, with its name: first what is being typed, the drafts, newest first, and the moves. */
function texts() {
  const drafts = new Map([...(inStorage(storedDrafts) ?? []), ...unsaved]);
  const named = [...drafts.keys()].sort().flatMap((key) => {
    const { title = "A program", text, answer } = drafts.get(key) ?? {};
    return [
      [answer, `Your allocation of ${title}`],
      [text, title],
    ];
  });
  const typed = [...document.querySelectorAll("textarea")].map((it) => [it.value, "On the page"]);
  const all = [...typed, ...named.reverse(), ...(inStorage(storedMoves) ?? [])].filter(
    ([text]) => text,
  );
  return new Map(/** @type {[string, string][]} */ (all));
}

/**
 * @param {Storage} storage
 * @returns {[string, Draft][]}
 */
function storedDrafts(storage) {
  const keys = keysOf(storage, "regscope.draft.");
  return keys.map((key) => [key, JSON.parse(storage.getItem(key) ?? "{}")]);
}

/** @param {Storage} storage */
function storedMoves(storage) {
  return keysOf(storage, "regscope.moves").map((key) => [storage.getItem(key), "Your moves"]);
}

/**
 * @param {Storage} storage
 * @param {string} prefix
 */
function keysOf(storage, prefix) {
  return Object.keys(storage).filter((key) => key.startsWith(prefix));
}

/**
 * Gives nothing if storage is switched off.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function inStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/**
 * @param {Element} entry
 * @param {string} name
 * @param {string} text
 */
function offer(entry, name, text) {
  const section = /** @type {Element} */ (entry.cloneNode(true));
  const [heading, link, area] = section.children;
  heading.textContent = name;
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(link, { href, download: name });
  if (text.length > LONGEST_SHOWN) area.remove();
  else Object.assign(area, { value: text, ariaLabel: name });
  return section;
}
