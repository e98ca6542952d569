// Exports from the page: fetches the exporters' wasm on first use, lets the browser turn SVG into
// PNG, and runs the dialog of index.html that previews a figure.

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {{format: string, view?: string, step?: number, range?: number[], style?: string,
 *   across?: boolean, caption?: boolean}} Request
 * @typedef {{request: Request, scale?: number, lastStep?: number}} Order
 * @typedef {{file(request: string): Bytes, free(): void,
 *   frames(request: string, first: number, last: number): [string, Bytes][]}} Exporter
 * @typedef {{Exporter: new (trace: string) => Exporter, extension(format: string): string,
 *   checkPixels(width: number, height: number): void,
 *   zip(names: string[], contents: Bytes[]): Bytes}} Exporters
 * @typedef {{exporters: Exporters, exporter: Exporter, name: string}} Job
 */

/** The largest number that the exporters take. */
const OPEN_END = 2 ** 32 - 1;

/**
 * Downloads one export.
 * @param {string} trace
 * @param {string} name
 * @param {string} request
 */
export async function exportNow(trace, name, request) {
  const job = await start(trace, name);
  await save(job, { request: JSON.parse(request) }).finally(() => job.exporter.free());
}

/**
 * Lets the user set a figure up, beginning with `request`.
 * @param {string} trace
 * @param {string} name
 * @param {string} request
 */
export async function exportDialog(trace, name, request) {
  const job = await start(trace, name);
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("figure-dialog"));
  const dialog = /** @type {HTMLDialogElement} */ (
    document.importNode(template.content, true).firstElementChild
  );
  const [form, image, fault] = /** @type {[HTMLFormElement, HTMLImageElement, HTMLElement]} */ (
    ["form", "img", "[role=alert]"].map((part) => dialog.querySelector(part))
  );
  /** @type {Request} */
  const { view, step } = JSON.parse(request);
  [form.view.value, form.step.value] = [view, step ?? ""];

  /** @param {() => unknown} work */
  async function attempt(work) {
    try {
      await work();
      fault.textContent = "";
    } catch (error) {
      fault.textContent = `Cannot export: ${error instanceof Error ? error.message : error}.`;
    }
  }
  function preview() {
    URL.revokeObjectURL(image.src);
    image.removeAttribute("src");
    const { request } = read(form);
    image.src = svgAddress(job.exporter.file(JSON.stringify({ ...request, format: "svg" })));
  }
  form.addEventListener("input", () => attempt(preview));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(() => save(job, read(form)));
  });
  form.dismiss.addEventListener("click", () => dialog.close());
  // The page's own keys wait until the dialog is closed.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  dialog.addEventListener("close", () => {
    URL.revokeObjectURL(image.src);
    dialog.remove();
    job.exporter.free();
  });
  document.body.append(dialog);
  dialog.showModal();
  await attempt(preview);
}

/**
 * @param {string} trace
 * @param {string} name
 * @returns {Promise<Job>}
 */
async function start(trace, name) {
  const exporters = await import(new URL("regscope-exporter.js", document.baseURI).href);
  await exporters.default();
  return { exporters, exporter: new exporters.Exporter(trace), name };
}

/**
 * Greys out the fields that do not apply, and reads the others.
 * @param {HTMLFormElement} form
 * @returns {Order}
 */
function read(form) {
  const [format, view] = [form.format.value, form.view.value];
  form.scale.disabled = format !== "png";
  form.across.disabled = view !== "timeline" || format === "dot";
  form.caption.disabled = form.lastStep.disabled = format === "dot";
  const fields = new FormData(form);
  /** @param {string} name */
  const number = (name) => (fields.get(name) ? Number(fields.get(name)) : undefined);
  const request = {
    format,
    view,
    step: number("step"),
    range: [number("first") ?? 0, number("last") ?? OPEN_END],
    style: String(fields.get("look")),
    across: fields.has("across"),
    caption: fields.has("caption"),
  };
  return { request, scale: number("scale"), lastStep: number("lastStep") };
}

/**
 * @param {Job} job
 * @param {Order} order
 */
async function save({ exporters, exporter, name }, { request, scale = 2, lastStep }) {
  const isPng = request.format === "png";
  const drawn = JSON.stringify(isPng ? { ...request, format: "svg" } : request);
  /** @param {Bytes} bytes */
  const finish = async (bytes) => (isPng ? rasterise(exporters, bytes, scale) : bytes);
  const stem = request.view ? `${name}-${request.view}` : name;
  const extension = exporters.extension(request.format);
  if (lastStep === undefined) {
    return download(`${stem}.${extension}`, await finish(exporter.file(drawn)));
  }
  const frames = exporter.frames(drawn, request.step ?? 0, lastStep);
  const contents = [];
  for (const [, bytes] of frames) contents.push(await finish(bytes));
  const names = frames.map(([number]) => `${request.view}-${number}.${extension}`);
  download(`${stem}.zip`, exporters.zip(names, contents));
}

/** @param {Bytes} svg */
function svgAddress(svg) {
  return URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
}

/**
 * @param {Exporters} exporters
 * @param {Bytes} svg
 * @param {number} scale
 */
async function rasterise(exporters, svg, scale) {
  const image = new Image();
  image.src = svgAddress(svg);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const [width, height] = [image.width, image.height].map((side) => Math.round(side * scale));
  exporters.checkPixels(width, height);
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}

/**
 * @param {string} name
 * @param {Bytes | string} bytes
 */
export function download(name, bytes) {
  const address = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  // The browser reads the address some time after the click.
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
