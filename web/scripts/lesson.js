// Fetches lessons, and on first use the wasm module that reads them.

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
  const reader = await import(new URL("regscope-lesson-reader.js", document.baseURI).href);
  const [glossary] = await Promise.all([fetchText("glossary.md"), reader.default()]);
  return reader.read(markdown, glossary);
}

/** @param {string} file */
async function fetchText(file) {
  const response = await fetch(`lessons/${file}`);
  if (!response.ok) throw new Error(`the server has no lessons/${file}`);
  return response.text();
}
