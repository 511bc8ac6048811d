// The worker: it loads the two interpreters, and hands each request to `grader/site/api.py`.

import { download } from "./download.js";
import { gradersInterpreter, studentsInterpreter } from "./interpreters.js";
import { forgetSnapshots } from "./snapshots.js";

/** @import { Course, FromWorker } from "./types.js" */

const MOST_PRINTS = 5000;
const MOST_PRINTED_LETTERS = 500_000;

let prints = 0;
let letters = 0;

/** @param {FromWorker} message */
const tell = (message) => postMessage(message);

/** @param {string} text */
function echo(text) {
  if (prints > MOST_PRINTS) return;
  const kept = text.slice(0, MOST_PRINTED_LETTERS - letters);
  prints += 1;
  letters += kept.length;
  if (prints === MOST_PRINTS || kept !== text) {
    prints = Number.POSITIVE_INFINITY;
    tell({ kind: "printed", text: `${kept}\n(It printed more than is shown.)\n` });
  } else {
    tell({ kind: "printed", text });
  }
}

/** @param {{ course: Course, device: { platform: string, maxTouchPoints: number } }} page */
async function load({ course, device }) {
  // Pyodide avoids what crashes an iPad, which passes for a Mac but for its touch screen. Only the
  // page's `navigator` has that.
  for (const [name, value] of Object.entries(device)) {
    Object.defineProperty(navigator, name, { value });
  }
  const files = await download(course.python.bytes, (share) => tell({ kind: "loading", share }));
  const [newApi, start] = await Promise.all([
    gradersInterpreter(files, course),
    studentsInterpreter(files, course, echo),
  ]);
  /** @type {{ (request: string): string, fingerprints(work: string): string }} */
  const api = newApi(start, (/** @type {string} */ place) => tell({ kind: "reached", place }));
  self.onmessage = ({ data }) => {
    prints = letters = 0;
    try {
      if (typeof data === "string") tell({ kind: "answer", json: api(data) });
      else tell({ kind: "fingerprints", json: api.fingerprints(data.fingerprintsOf) });
    } catch (error) {
      fail(error);
    }
  };
  tell({ kind: "ready" });
}

/** @param {unknown} error */
async function fail(error) {
  await forgetSnapshots().catch(() => {}); // in case one of them is the cause
  tell({ kind: "failed", why: `${error}`.trim().split("\n").at(-1) ?? "" });
}

self.onmessage = ({ data }) => load(data).catch(fail);
