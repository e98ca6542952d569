// Starts the page. It is a file because the content security policy allows no inline script.

try {
  /** @type {{default(): Promise<unknown>}} */
  const page = await import(new URL("regscope-web.js", import.meta.url).href);
  await page.default();
} catch (error) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error" });
  notice.role = "alert";
  notice.textContent = `regscope could not start (${error}). Reload the page to try again.`;
  document.body.prepend(notice);
  throw error;
}
