// Starts the page. It is a file because the content security policy allows no inline script.
// `rescue.js` tells of any failure.

/** @type {{default(): Promise<unknown>}} */
const page = await import(new URL("regscope-web.js", import.meta.url).href);
await page.default();
