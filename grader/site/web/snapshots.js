// An interpreter's memory after its imports, kept so that the next start need not repeat them.
//
// Snapshots lie in the cache of this version of the site, and go with it. They are taken before
// any work reaches the worker, so they hold nothing of the student's.

const APP = new URL(".", import.meta.url).href;

/** There is no cache on plain http, and a private window may refuse it. */
const opened = async () => globalThis.caches?.open(APP).catch(() => undefined);

/** A browser that is updated may set Pyodide up differently. @param {string} name */
function addressOf(name) {
  const browser = new URLSearchParams({ browser: navigator.userAgent });
  return `${APP}python/${name}.snapshot?${browser}`;
}

/** @param {string} name */
export async function keptSnapshot(name) {
  try {
    const kept = await (await opened())?.match(addressOf(name));
    return kept && new Uint8Array(await kept.arrayBuffer());
  } catch {
    return undefined;
  }
}

/**
 * @param {string} name
 * @param {() => Uint8Array} take is called at once
 */
export async function keepSnapshot(name, take) {
  try {
    const response = new Response(/** @type {BodyInit} */ (take()));
    const cache = await opened();
    await cache?.delete(addressOf(name), { ignoreSearch: true });
    await cache?.put(addressOf(name), response);
  } catch {
    // The next start is as slow as this one.
  }
}

export async function forgetSnapshots() {
  const cache = await opened();
  for (const request of (await cache?.keys()) ?? []) {
    if (request.url.includes(".snapshot?")) await cache?.delete(request);
  }
}
