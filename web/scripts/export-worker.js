// Runs the exporters' wasm away from the page's thread. `export.js` starts it and makes the calls.

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {{file(request: string): Bytes,
 *   frames(request: string, first: number, last: number): [string, Bytes][]}} Exporter
 * @typedef {{default(): Promise<unknown>, Exporter: new (trace: string) => Exporter,
 *   extension(format: string): string, checkPixels(width: number, height: number): void,
 *   zip(names: string[], contents: Bytes[]): Bytes}} Exporters
 * @typedef {Exporter & Pick<Exporters, "extension" | "checkPixels" | "zip">} Calls
 */

/** @type {Promise<Record<string, (...args: never[]) => unknown>> | undefined} */
let calls;

/**
 * @param {Blob} trace
 * @returns {Promise<Calls>}
 */
async function load(trace) {
  /** @type {Exporters} */
  const exporters = await import(new URL("regscope-exporter.js", import.meta.url).href);
  await exporters.default();
  const exporter = new exporters.Exporter(await trace.text());
  return {
    ...exporters,
    file: (request) => exporter.file(request),
    frames: (request, first, last) => exporter.frames(request, first, last),
  };
}

addEventListener("message", async ({ data: { trace, name, args }, ports: [answer] }) => {
  try {
    calls ??= load(trace);
    answer.postMessage({ value: (await calls)[name](.../** @type {never[]} */ (args)) });
  } catch (error) {
    answer.postMessage({ error: error instanceof Error ? error.message : String(error) });
  }
});

export {};
