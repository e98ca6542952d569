// What the page asks of the browser around it: the theme, its frame, and leave to work offline.

const THEME_KEY = "regscope.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** The theme chosen on an earlier visit: "light", "dark" or "system". */
export function savedTheme() {
  try {
    return localStorage.getItem(THEME_KEY) ?? "system";
  } catch {
    // A browser may refuse storage, above all to a page in a frame.
    return "system";
  }
}

/**
 * Applies and remembers a theme. `show` is told whether it is dark, now and on each change.
 * @param {string} theme
 * @param {(isDark: boolean) => void} show
 */
export function chooseTheme(theme, show) {
  prefersDark.onchange = () => {
    const isDark = theme === "system" ? prefersDark.matches : theme === "dark";
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    show(isDark);
  };
  prefersDark.dispatchEvent(new Event("change"));
  try {
    localStorage.setItem(THEME_KEY, theme);
  } catch {
    // The theme then lasts for this visit.
  }
}

export async function keepForOffline() {
  // The picture is drawn, and has asked for its fonts, by the next task.
  await new Promise((resolve) => setTimeout(resolve));
  await document.fonts.ready;
  // Only a secure origin may have a service worker. Any other works online as before.
  navigator.serviceWorker?.register("offline.js").catch(() => {});
}

export function isEmbedded() {
  return new URLSearchParams(location.search).has("embed");
}

/**
 * Tells `rescue.js` of a draft that storage would not take or, with no title, that it is safe.
 * @param {string} key
 * @param {string | undefined} title
 * @param {string} text
 * @param {string} answer
 */
export function noteUnsaved(key, title, text, answer) {
  dispatchEvent(new CustomEvent("unsaved", { detail: { key, title, text, answer } }));
}
