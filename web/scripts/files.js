// Reads a file as text, a chunk at a time.

/**
 * Gives a function that gives each next chunk in UTF-8, and at last nothing.
 * @param {File} file UTF-8 or, if its byte-order mark says so, UTF-16.
 */
export async function chunksOf(file) {
  const mark = new Uint8Array(await file.slice(0, 2).arrayBuffer()).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[mark] ?? "utf-8";
  const text = file.stream().pipeThrough(new TextDecoderStream(encoding));
  const reader = text.pipeThrough(new TextEncoderStream()).getReader();
  return async () => (await reader.read()).value;
}
