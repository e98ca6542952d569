// Exports from the page: has a worker run the exporters, lets the browser turn SVG into PNG, and
// runs the dialog of index.html that previews a figure.

/** @import { Bytes, Calls } from "./export-worker.js" */

/**
 * @typedef {{format: string, view?: string, step?: number, range?: number[], style?: string,
 *   across?: boolean, caption?: boolean}} Request
 * @typedef {{request: Request, scale?: number, lastStep?: number}} Order
 * @typedef {<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>) =>
 *   Promise<ReturnType<Calls[Name]>>} Call
 */

/** The folder of this release's code. wasm-bindgen puts this file three folders below it. */
const RELEASE = new URL("../../../", import.meta.url);
/** The largest number that the exporters take. */
const OPEN_END = 2 ** 32 - 1;
/** A PNG is drawn this many pixels at a time. */
const STRIPE_PIXELS = 1e6;
/** Past this many bytes of SVG, a preview would hold up the page and be too small to read. */
const LARGEST_PREVIEW = 400_000;

let running = new AbortController();

/** Ends the worker, and frees its memory. Any call that is waiting fails. */
export function stopExporting() {
  running.abort();
}

/**
 * Downloads one export.
 * @param {Blob} trace
 * @param {string} name
 * @param {string} request
 */
export async function exportNow(trace, name, request) {
  const [call, own] = [start(trace), running];
  await save(call, name, { request: JSON.parse(request) }).finally(() => own.abort());
}

/**
 * Lets the user set a figure up, beginning with `request`.
 * @param {Blob} trace
 * @param {string} name
 * @param {string} request
 */
export function exportDialog(trace, name, request) {
  const call = start(trace);
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("figure-dialog"));
  const dialog = /** @type {HTMLDialogElement} */ (
    document.importNode(template.content, true).firstElementChild
  );
  const [form, image, fault, status] =
    /** @type {[HTMLFormElement, HTMLImageElement, HTMLElement, HTMLElement]} */ (
      ["form", "img", "[role=alert]", "[role=status]"].map((part) => dialog.querySelector(part))
    );
  /** @type {Request} */
  const { view, step } = JSON.parse(request);
  [form.view.value, form.step.value] = [view, step ?? ""];

  let queue = Promise.resolve();
  let latestInput = 0;
  /** @param {() => Promise<unknown>} work It waits for any work before it. */
  function attempt(work) {
    dialog.ariaBusy = "true";
    status.textContent = "Drawing…";
    const own = queue.then(async () => {
      fault.textContent = "";
      await work().catch((error) => {
        fault.textContent = `Cannot export: ${error.message}.`;
      });
      if (queue === own) [dialog.ariaBusy, status.textContent] = ["false", ""];
    });
    queue = own;
  }
  function preview() {
    const [input, { request }] = [++latestInput, read(form)];
    attempt(async () => {
      if (input !== latestInput) return;
      const drawing = call("file", JSON.stringify({ ...request, format: "svg" }));
      const svg = await drawing.finally(() => {
        URL.revokeObjectURL(image.src);
        image.removeAttribute("src");
        image.alt = "A preview of the figure";
      });
      if (svg.length <= LARGEST_PREVIEW) image.src = svgAddress(svg);
      else image.alt = "This figure is too large to preview, but can be downloaded.";
    });
  }
  form.addEventListener("input", preview);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const order = read(form);
    attempt(() => save(call, name, order));
  });
  form.dismiss.addEventListener("click", () => dialog.close());
  // The page's own keys wait until the dialog is closed.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  dialog.addEventListener("close", () => {
    URL.revokeObjectURL(image.src);
    dialog.remove();
    stopExporting();
  });
  document.body.append(dialog);
  dialog.showModal();
  preview();
}

/**
 * Starts a worker on a trace, in the place of any other.
 * @param {Blob} trace
 * @returns {Call}
 */
function start(trace) {
  stopExporting();
  running = new AbortController();
  const { signal } = running;
  const worker = new Worker(new URL("export-worker.js", RELEASE), { type: "module" });
  /** @type {Promise<never>} */
  const ended = new Promise((_, reject) => {
    worker.onerror = () => reject(new Error("the exporters could not be fetched"));
    signal.onabort = () => reject(new Error("it was cancelled"));
  });
  ended.catch(() => worker.terminate());
  return (name, ...args) => {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage({ trace, name, args }, [port2]);
    const answer = new Promise((resolve, reject) => {
      port1.onmessage = ({ data }) =>
        data.error ? reject(Error(data.error)) : resolve(data.value);
    });
    return Promise.race([ended, answer]).finally(() => port1.close());
  };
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
 * @param {Call} call
 * @param {string} name
 * @param {Order} order
 */
async function save(call, name, { request, scale = 2, lastStep }) {
  const isPng = request.format === "png";
  const drawn = JSON.stringify(isPng ? { ...request, format: "svg" } : request);
  /** @param {Bytes} bytes */
  const finish = async (bytes) => (isPng ? rasterise(call, bytes, scale) : bytes);
  const { view, step, style = "colour" } = request;
  const steps = lastStep === undefined ? step : `${step ?? 0}-to-${lastStep}`;
  const parts = [name, view, steps !== undefined && `step-${steps}`, style !== "colour" && style];
  const stem = parts.filter(Boolean).join("-");
  const extension = await call("extension", request.format);
  if (lastStep === undefined) {
    return download(`${stem}.${extension}`, await finish(await call("file", drawn)));
  }
  const frames = await call("frames", drawn, step ?? 0, lastStep);
  const contents = [];
  for (const [, bytes] of frames) contents.push(await finish(bytes));
  const names = frames.map(([number]) => `${view}-${number}.${extension}`);
  download(`${stem}.zip`, await call("zip", names, contents));
}

/** @param {Bytes} svg */
function svgAddress(svg) {
  return URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
}

/**
 * @param {Call} call
 * @param {Bytes} svg
 * @param {number} scale
 */
async function rasterise(call, svg, scale) {
  const [image, { signal }] = [new Image(), running];
  image.src = svgAddress(svg);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const [width, height] = [image.width, image.height].map((side) => Math.round(side * scale));
  await call("checkPixels", width, height);
  const canvas = new OffscreenCanvas(width, height);
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("this browser cannot draw so large a picture");
  const stripe = Math.ceil(STRIPE_PIXELS / width);
  for (let top = 0; top < height; top += stripe) {
    const clip = new Path2D();
    clip.rect(0, top, width, stripe);
    pen.save();
    pen.clip(clip);
    pen.drawImage(image, 0, 0, width, height);
    pen.restore();
    // Reading a pixel makes the browser draw now, and not all at once at the end.
    pen.getImageData(0, top, 1, 1);
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
  }
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}

/**
 * @param {string} name
 * @param {BlobPart} bytes
 */
export function download(name, bytes) {
  const address = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  // The browser reads the address some time after the click.
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
