// Fetches the large files once, with progress, and keeps them where `offline.js` will look.

/** @typedef {Awaited<ReturnType<typeof download>>} Downloads */

const APP = new URL(".", import.meta.url).href;

/**
 * @param {number} total in bytes
 * @param {(share: number) => void} onProgress
 */
export async function download(total, onProgress) {
  // There is none on plain http, and a private window may refuse it.
  const cache = await globalThis.caches?.open(APP).catch(() => undefined);
  let received = 0;

  /** @param {string} name */
  async function file(name) {
    const url = `${APP}python/${name}`;
    const kept = await cache?.match(url);
    const response = kept ?? (await fetch(url));
    if (!response.ok || !response.body) throw new Error(`${name}: status ${response.status}`);
    const counter = new TransformStream({
      transform(chunk, stream) {
        received += chunk.length;
        onProgress(received / total);
        stream.enqueue(chunk);
      },
    });
    const bytes = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
    return { bytes, keep: () => kept ?? cache?.put(url, new Response(bytes)).catch(() => {}) };
  }

  const files = await Promise.all([
    file("interpreter.bin"),
    file("standard.zip"),
    file("grader.zip"),
    file("student.zip"),
  ]);
  // A login page or a cut connection can pass for a file, and must not be kept as one.
  if (received !== total) throw new Error("the download was incomplete");
  await Promise.all(files.map((each) => each.keep()));
  const [packed, standard, grader, student] = files;
  const unpacking = new Blob([packed.bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return {
    interpreter: await new Response(unpacking).arrayBuffer(),
    standard: standard.bytes,
    grader: grader.bytes,
    student: student.bytes,
  };
}
