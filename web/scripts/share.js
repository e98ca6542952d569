// Links, and the dialog of index.html that makes them. A link's fragment is `#v1.` and then the
// page's state as JSON, in zlib's format, in URL-safe Base64. zlib's checksum shows a cut link.

const VERSION = 1;
const MOST_STATE_BYTES = 8 << 20;
/** Firefox opens no longer address. */
const LONGEST_LINK = 1 << 20;

/**
 * The state in the page's address, or null if it has none. Rejects with the reason, as a string.
 * @returns {Promise<string | null>}
 */
export async function readLink() {
  const [, version, data] = /^#v(\d+)(?:\.|$)(.*)/.exec(location.hash) ?? [];
  if (version === undefined) return null;
  if (Number(version) > VERSION) throw "it was made by a newer regscope.";
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > MOST_STATE_BYTES) stream.error();
      else stream.enqueue(chunk);
    },
  });
  try {
    // A full stop or a bracket from the sentence around a link is often pasted with it.
    const base64 = data
      .replace(/[.,;)\]]+$/, "")
      .replaceAll("-", "+")
      .replaceAll("_", "/");
    const packed = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
    const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate"));
    const reader = unpacked.pipeThrough(limit).pipeThrough(new TextDecoderStream()).getReader();
    let state = "";
    for (let part = await reader.read(); !part.done; part = await reader.read())
      state += part.value;
    return state;
  } catch {
    if (size > MOST_STATE_BYTES) throw "it holds more than 8 MiB.";
    throw "it was cut short or damaged on its way. Ask for the whole link.";
  }
}

/** Takes the link out of the address, once the page shows something else. */
export function forgetLink() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

export function isEmbedded() {
  return new URLSearchParams(location.search).has("embed");
}

/** @param {string} state */
export async function openInFullPage(state) {
  // Opened at once, since a browser allows that only during the click.
  const tab = window.open();
  if (tab) tab.location.href = await linkTo(state, "");
}

/**
 * @param {string} title
 * @param {string} state
 * @param {string} exercise The same state with the answer hidden.
 */
export async function shareDialog(title, state, exercise) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("share-dialog"));
  const dialog = /** @type {HTMLDialogElement} */ (
    document.importNode(template.content, true).firstElementChild
  );
  const [hides, link, embed] = dialog.querySelectorAll("input");
  const status = /** @type {HTMLElement} */ (dialog.querySelector("[role=status]"));
  async function fill() {
    const shared = hides.checked ? exercise : state;
    const frame = Object.assign(document.createElement("iframe"), { width: "100%", height: "640" });
    frame.title = `regscope: ${title}`;
    frame.setAttribute("src", await linkTo(shared, "?embed"));
    const address = await linkTo(shared, "");
    const fits = address.length <= LONGEST_LINK && new Blob([shared]).size <= MOST_STATE_BYTES;
    [link.value, embed.value] = fits ? [address, frame.outerHTML] : ["", ""];
    status.textContent = fits
      ? "The link holds the program, the options, the view and the step. Nothing is uploaded."
      : "This program is too long for a link. Export its trace, and share that file.";
  }
  for (const field of [link, embed]) {
    field.nextElementSibling?.addEventListener("click", async () => {
      field.select();
      const copied = navigator.clipboard?.writeText(field.value).then(
        () => "Copied.",
        () => undefined,
      );
      status.textContent = (await copied) ?? "It is selected: copy it with the keyboard.";
    });
  }
  hides.onchange = fill;
  dialog.onclose = () => dialog.remove();
  await fill();
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} state
 * @param {string} query
 */
async function linkTo(state, query) {
  const packed = new Blob([state]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const data = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${location.origin}${location.pathname}${query}#v${VERSION}.${data}`;
}
