// Links, and the dialog of index.html that makes them. A link's fragment is `#v1.` and then the
// page's state as JSON, in zlib's format, in URL-safe Base64. zlib's checksum shows a cut link.

const VERSION = 1;
const MOST_STATE_BYTES = 8 << 20;
/** Firefox opens no longer address. */
const LONGEST_LINK = 1 << 20;
/** A stream expands all that it is given at once, and this much becomes at most 1 MiB. */
const SIP_BYTES = 1024;
/** This much is compressed between two chances for input. */
const GULP_BYTES = 128 << 10;

export const mostStateBytes = () => MOST_STATE_BYTES;

/**
 * The state in the page's address, or null if it has none.
 * @returns {Promise<string | null>}
 */
export async function readLink() {
  const [, version, data] = /^#v(\d+)(?:\.|$)(.*)/.exec(location.hash) ?? [];
  if (version === undefined) return null;
  if (Number(version) > VERSION) throw new Error("it was made by a newer regscope.");
  try {
    // A full stop or a bracket from the sentence around a link is often pasted with it.
    const base64 = data.replace(/[.,;)\]]{1,8}$/, "");
    return await expand(atob(base64.replaceAll("-", "+").replaceAll("_", "/")));
  } catch (error) {
    if (error instanceof RangeError) throw error;
    throw new Error("it was cut short or damaged on its way. Ask for the whole link.");
  }
}

/** @param {string} packed A byte in each character. */
async function expand(packed) {
  let [taken, size, state] = [0, 0, ""];
  const sips = new ReadableStream({
    pull(stream) {
      if (taken >= packed.length) return stream.close();
      const sip = packed.slice(taken, taken + SIP_BYTES);
      stream.enqueue(Uint8Array.from(sip, (byte) => byte.charCodeAt(0)));
      taken += SIP_BYTES;
    },
  });
  const reader = sips.pipeThrough(new DecompressionStream("deflate")).getReader();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    size += part.value.length;
    if (size > MOST_STATE_BYTES) throw new RangeError("it holds more than 8 MiB.");
    state += decoder.decode(part.value, { stream: true });
  }
  return state + decoder.decode();
}

/** Takes the link out of the address, once the page shows something else. */
export function forgetLink() {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

/** @param {string} state */
export async function openInFullPage(state) {
  // Opened at once, since a browser allows that only during the click.
  const tab = window.open();
  if (tab) tab.location.href = address("", await pack(state));
}

/**
 * @param {string} title
 * @param {string[]} states As it is, and as an exercise. Both are missing if they are too large.
 * @param {string[]} contents What each holds, in words.
 */
export async function shareDialog(title, states, contents) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("share-dialog"));
  const dialog = /** @type {HTMLDialogElement} */ (
    document.importNode(template.content, true).firstElementChild
  );
  const [hides, link, embed] = dialog.querySelectorAll("input");
  const status = /** @type {HTMLElement} */ (dialog.querySelector("[role=status]"));
  async function fill() {
    const which = Number(hides.checked);
    const shared = states.at(which);
    const isSmall = shared !== undefined && new Blob([shared]).size <= MOST_STATE_BYTES;
    const fragment = isSmall ? await pack(shared) : "";
    if (which !== Number(hides.checked)) return;
    const frame = Object.assign(document.createElement("iframe"), { width: "100%", height: "640" });
    frame.title = `regscope: ${title}`;
    frame.setAttribute("src", address("?embed", fragment));
    const fits = isSmall && address("", fragment).length <= LONGEST_LINK;
    [link.value, embed.value] = fits ? [address("", fragment), frame.outerHTML] : ["", ""];
    status.textContent = fits
      ? `${contents[which]} Nothing is uploaded.`
      : "This program is too long for a link. Export its trace, and share that file.";
  }
  for (const field of [link, embed]) {
    field.nextElementSibling?.addEventListener("click", async () => {
      field.select();
      const copied = navigator.clipboard?.writeText(field.value).then(
        () => "Copied.",
        () => undefined,
      );
      const outcome = (await copied) ?? "It is selected: copy it with the keyboard.";
      if (field.value) status.textContent = `${outcome} ${contents[Number(hides.checked)]}`;
    });
  }
  hides.onchange = fill;
  dialog.onclose = () => dialog.remove();
  await fill();
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} query
 * @param {string} fragment
 */
function address(query, fragment) {
  return location.origin + location.pathname + query + fragment;
}

/** @param {string} state */
async function pack(state) {
  const whole = new Blob([state]);
  let taken = 0;
  const gulps = new ReadableStream({
    async pull(stream) {
      if (taken >= whole.size) return stream.close();
      stream.enqueue(await whole.slice(taken, taken + GULP_BYTES).arrayBuffer());
      taken += GULP_BYTES;
    },
  });
  const packed = gulps.pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}
