// The page's end of the worker: one request at a time, and a new worker when one has to be ended.

/** @import { Ask, Basis, Course, FromWorker, Texts } from "./types.js" */

const GRACE_SECONDS = 3;
const SAFE = "Your work is safe, and “More…”, above the editor, saves a copy of it.";

/** The grader's own words on why it cannot do this. */
export class Refusal extends Error {}

export class Stopped extends Error {}

class Hang extends Error {}

export class Grader {
  /** @type {Worker | null} */
  #worker = null;
  #loaded = Promise.resolve();
  #isLoading = false;
  /** @type {PromiseWithResolvers<string> | null} */
  #answer = null;
  /** Where the student's code last gave a sign of life, while it runs. */
  #place = "";
  #silentSeconds = 0;
  /** @type {string[]} */
  #hangs = [];
  #hungWork = "";
  /** @typedef {{ work: Texts, tell: (fingerprints: Basis) => void }} Followed */
  /** The newest work, until its fingerprints are asked for. @type {Followed | null} */
  #toFollow = null;
  /** Those that the worker has been asked for, in order. @type {Followed[]} */
  #following = [];

  /**
   * @param {Course} course
   * @param {object} listeners
   * @param {(share: number | null) => void} listeners.onLoading null when it is over
   * @param {(text: string) => void} listeners.onPrinted
   */
  constructor(course, listeners) {
    this.course = course;
    this.listeners = listeners;
    // Counted, not read off the clock, so that a computer's own sleep is not taken for a hang.
    setInterval(() => {
      this.#silentSeconds += 1;
      if (this.#place && this.#silentSeconds > course.silentSeconds + GRACE_SECONDS) {
        this.#hangs.push(this.#place);
        this.#replace(new Hang());
      }
    }, 1000);
  }

  load() {
    if (!this.#worker) this.#loaded = this.#start();
    return this.#loaded;
  }

  /** @type {Ask} */
  async ask(what, details) {
    const work = "work" in details ? JSON.stringify(details.work) : this.#hungWork;
    if (work !== this.#hungWork) this.#hangs = [];
    this.#hungWork = work;
    for (;;) {
      try {
        const answer = JSON.parse(await this.#send({ what, ...details, hangs: this.#hangs }));
        if ("refusal" in answer) throw new Refusal(answer.refusal);
        return answer;
      } catch (error) {
        if (!(error instanceof Hang)) throw error;
      }
    }
  }

  /**
   * Asks for the work's fingerprints, beside any request. Work that newer work overtakes is skipped.
   * @param {Texts} work
   * @param {(fingerprints: Basis) => void} tell
   */
  follow(work, tell) {
    this.#toFollow = { work, tell };
    if (!this.#following.length) this.#askForFingerprints();
  }

  #askForFingerprints() {
    if (!this.#toFollow || !this.#worker || this.#isLoading) return;
    this.#worker.postMessage({ fingerprintsOf: JSON.stringify(this.#toFollow.work) });
    this.#following.push(this.#toFollow);
    this.#toFollow = null;
  }

  stop() {
    if (this.#isLoading) this.#answer?.reject(new Stopped());
    else if (this.#answer) this.#replace(new Stopped());
  }

  /** @param {object} request */
  async #send(request) {
    const answer = withResolvers();
    this.#answer = answer;
    try {
      await Promise.race([this.load(), answer.promise]);
      this.#askForFingerprints(); // first, so that they are there when the answer comes
      this.#worker?.postMessage(JSON.stringify(request));
      return await answer.promise;
    } finally {
      this.#answer = null;
    }
  }

  /** @param {Error} why */
  #replace(why) {
    this.#end(why);
    this.load().catch(() => {}); // the next request tries again, and tells of it
  }

  /** @param {Error} why */
  #end(why) {
    this.#worker?.terminate();
    this.#worker = null;
    this.#place = "";
    this.#toFollow ??= this.#following.at(-1) ?? null;
    this.#following = [];
    this.#answer?.reject(why);
  }

  async #start() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const ready = withResolvers();
    /** @param {string} why */
    const fail = (why) => {
      const words = this.#isLoading
        ? `Python could not be loaded (${why}). Check your connection, and try again. ${SAFE}`
        : `The grader failed, through no fault of yours (${why}). ${SAFE}`;
      ready.reject(new Error(words));
      this.#end(new Error(words));
    };
    worker.onerror = (event) => fail(event.message ?? "a file is missing");
    worker.onmessage = (/** @type {MessageEvent<FromWorker>} */ { data }) => {
      if (worker !== this.#worker) return;
      if (data.kind === "loading") this.listeners.onLoading(data.share);
      if (data.kind === "ready") ready.resolve("");
      if (data.kind === "printed") this.listeners.onPrinted(data.text);
      if (data.kind === "failed") fail(data.why);
      if (data.kind === "answer") this.#answer?.resolve(data.json);
      if (data.kind === "fingerprints") {
        this.#following.shift()?.tell(JSON.parse(data.json));
        this.#askForFingerprints();
      }
      if (data.kind === "reached" || data.kind === "answer") {
        this.#place = data.kind === "reached" ? data.place : "";
        this.#silentSeconds = 0;
      }
    };
    this.#worker = worker;
    this.#isLoading = true;
    this.listeners.onLoading(0);
    const { platform, maxTouchPoints } = navigator;
    worker.postMessage({ course: this.course, device: { platform, maxTouchPoints } });
    try {
      await ready.promise;
    } finally {
      this.#isLoading = false;
      this.#askForFingerprints();
      this.listeners.onLoading(null);
    }
  }
}

/** `Promise.withResolvers`, which browsers have only since 2024. */
function withResolvers() {
  const parts = /** @type {PromiseWithResolvers<string>} */ ({});
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}
