// What the page asks of the browser around it: the theme, and leave to work offline.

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
  document.documentElement.dataset.theme = theme;
  prefersDark.onchange = () => show(theme === "system" ? prefersDark.matches : theme === "dark");
  prefersDark.dispatchEvent(new Event("change"));
  try {
    localStorage.setItem(THEME_KEY, theme);
  } catch {
    // The theme then lasts for this visit.
  }
}

export function keepForOffline() {
  // Only a secure origin may have a service worker. Any other works online as before.
  navigator.serviceWorker?.register("offline.js").catch(() => {});
}
