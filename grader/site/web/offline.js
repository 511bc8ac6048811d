// The service worker. The build puts `SITE` above this: the version's folder, and all its files.
//
// A new version takes over only once every tab of the old one is closed, since those still need
// the old files. The page itself comes from the network first, so a reload shows the new version.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const HOME = worker.registration.scope;
const CACHE = `${HOME}${SITE.app}/`;
const PATIENCE_MILLISECONDS = 4000;

async function keepEverything() {
  const cache = await caches.open(CACHE);
  const page = await fetch(`${HOME}index.html`, { cache: "no-cache" });
  const text = await page.text();
  if (!text.includes(SITE.app)) throw new Error("the page is of another version");
  for (const file of SITE.files) {
    if (!(await cache.match(HOME + file))) await cache.add(HOME + file);
  }
  await cache.put(HOME, new Response(text, { headers: { "Content-Type": "text/html" } }));
}

async function dropEarlierVersions() {
  for (const name of await caches.keys()) {
    const isOurs = name.startsWith(HOME) && /^app-\w+\/$/.test(name.slice(HOME.length));
    if (isOurs && name !== CACHE) await caches.delete(name);
  }
  await worker.clients.claim();
}

/** A version's page is kept last of all, so the version that it names is whole. */
async function newestPage() {
  for (const cacheName of (await caches.keys()).reverse()) {
    const kept = await caches.match(HOME, { cacheName });
    if (kept) return kept;
  }
}

/** @param {Request} request */
async function page(request) {
  const kept = await newestPage();
  const fresh = fetch(request, { cache: "no-cache" });
  if (!kept) return fresh;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS));
  const response = await Promise.race([fresh.catch(() => {}), late]);
  return response instanceof Response && response.status < 400 ? response : kept;
}

worker.addEventListener("install", (event) => event.waitUntil(keepEverything()));
worker.addEventListener("activate", (event) => event.waitUntil(dropEarlierVersions()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.split(/[?#]/)[0];
  if ([HOME, `${HOME}index.html`].includes(address)) {
    event.respondWith(page(request));
  } else if (address.startsWith(`${HOME}app-`)) {
    event.respondWith(caches.match(address).then((kept) => kept ?? fetch(request)));
  }
});
