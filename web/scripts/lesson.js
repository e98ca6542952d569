// Fetches lessons, and on first use the wasm module that reads them.

/** The folder of this release's code. wasm-bindgen puts this file three folders below it. */
const RELEASE = new URL("../../../", import.meta.url);

/**
 * One of the page's own lessons, as JSON.
 * @param {string} file
 */
export async function fetchLesson(file) {
  return readLesson(await fetchText(file));
}

/** @param {string} markdown */
export async function readLesson(markdown) {
  /** @type {{default(): Promise<void>, read(markdown: string, glossary: string): string}} */
  const reader = await import(new URL("regscope-lesson-reader.js", RELEASE).href);
  const [glossary] = await Promise.all([fetchText("glossary.md"), reader.default()]);
  return reader.read(markdown, glossary);
}

/** @param {string} file */
async function fetchText(file) {
  const response = await fetch(new URL(`lessons/${file}`, RELEASE));
  if (!response.ok) throw new Error(`the server has no lessons/${file}`);
  return response.text();
}
