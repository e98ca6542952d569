// The service worker. It keeps a whole release, and serves that only when the network does not
// answer, so a visitor who is online always gets the newest one. An older release is kept until
// the tabs that may be running it have closed, since the server no longer has its files.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/**
 * web/builder fills this in. Browsers install the worker again when its bytes change.
 * @type {{id: string, files: string[]}}
 */
const RELEASE = { id: "", files: [] };
/** Several copies of the site may share an origin. */
const PREFIX = `regscope ${worker.registration.scope} `;
const CACHE = PREFIX + RELEASE.id;
const PATIENCE_MS = 3000;
/** A file with such a name never changes, so the network is not asked for it again. */
const FINGERPRINTED = /^(code|styles)-[0-9a-f]{16}/;
/** What a tab may fetch long after it was opened. The first release had some outside `code-`. */
const FETCHED_LATE = /^(code-|regscope-|export-worker|lessons\/)/;
/** In an older release's cache, the ids of the tabs that were open when it was replaced. */
const USERS = "users";

worker.addEventListener("install", (event) => event.waitUntil(keepRelease()));
worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (!request.url.startsWith(worker.registration.scope)) return;
  const name = new URL(request.url).pathname.slice(folder().length) || "index.html";
  if (RELEASE.files.includes(name)) event.respondWith(fetchOrRecall(request, name));
  else if (FETCHED_LATE.test(name)) event.respondWith(recallOlder(request, name));
  if (request.mode === "navigate") event.waitUntil(dropUnusedReleases());
});

function folder() {
  return new URL(worker.registration.scope).pathname;
}

async function keepRelease() {
  const cache = await caches.open(CACHE);
  await Promise.all(
    RELEASE.files.map(async (name) => {
      // Some hosts redirect index.html, and a page may not be answered with a redirected response.
      const response = await fetch(name, { cache: "no-cache" });
      if (!response.ok) throw new Error(`${name} is missing`);
      await cache.put(name, new Response(await response.blob()));
    }),
  );
  await worker.skipWaiting();
}

async function otherReleases() {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
}

async function openTabs() {
  const tabs = await worker.clients.matchAll({ includeUncontrolled: true });
  return tabs.filter((tab) => tab.url.startsWith(worker.registration.scope)).map((tab) => tab.id);
}

async function takeOver() {
  // This release may itself have been replaced once, and then put back.
  await (await caches.open(CACHE)).delete(USERS);
  const tabs = JSON.stringify(await openTabs());
  for (const name of await otherReleases()) {
    const cache = await caches.open(name);
    if (!(await cache.match(USERS))) await cache.put(USERS, new Response(tabs));
  }
  await dropUnusedReleases();
  await worker.clients.claim();
}

/** A cache that lists no users is that of a newer release, which is being installed. */
async function dropUnusedReleases() {
  const tabs = await openTabs();
  for (const cacheName of await otherReleases()) {
    /** @type {string[] | undefined} */
    const users = await (await caches.match(USERS, { cacheName }))?.json();
    if (users?.every((user) => !tabs.includes(user))) await caches.delete(cacheName);
  }
}

/**
 * @param {Request} request
 * @param {string} name
 */
async function recallOlder(request, name) {
  for (const cacheName of await otherReleases()) {
    const kept = await caches.match(name, { cacheName });
    if (kept) return kept;
  }
  return fetch(request);
}

/**
 * @param {Request} request
 * @param {string} name
 */
async function fetchOrRecall(request, name) {
  const kept = await caches.match(name, { cacheName: CACHE });
  if (kept && FINGERPRINTED.test(name)) return kept;
  const fresh = fetch(request, { cache: "no-cache" });
  /** @type {Promise<undefined>} */
  const silence = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => undefined), silence]);
  if (response && response.status < 400) return response;
  return kept ?? fresh;
}
