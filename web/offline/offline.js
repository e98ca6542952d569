// The service worker. It keeps a whole release, and serves that only when the network does not
// answer, so a visitor who is online always gets the newest one.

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

worker.addEventListener("install", (event) => event.waitUntil(keepRelease()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOlderReleases()));
worker.addEventListener("fetch", (event) => {
  const name = new URL(event.request.url).pathname.slice(folder().length) || "index.html";
  const isOurs = event.request.url.startsWith(worker.registration.scope);
  if (isOurs && RELEASE.files.includes(name)) event.respondWith(fetchOrRecall(event.request, name));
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

async function dropOlderReleases() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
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
