// What one tab or frame keeps over a reload. It is filed under the address, since the frames of a
// page share their session storage. `rescue.js` knows the prefix too.

/** A link ends in its checksum. */
const key = () => `regscope.tab.${location.pathname}${location.search}${location.hash.slice(-24)}`;

/** @param {string | undefined} memory */
export function remember(memory) {
  try {
    sessionStorage.removeItem(key());
    if (memory) sessionStorage.setItem(key(), memory);
  } catch {
    // A reload then opens the link, or the program that was saved last.
  }
}

/** Gives nothing if a link was just followed: that opens as its sender saw it. */
export function recall() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  // A frame is loaded anew when the page around it is reloaded.
  if (location.hash && visit?.type === "navigate" && window === top) return undefined;
  try {
    return sessionStorage.getItem(key());
  } catch {
    return undefined;
  }
}
