// The student's files. Each is the newest of its stored versions, or else its stub.
//
// A stretch of typing in one tab keeps one version of each file up to date. Whatever would replace
// a text begins a new stretch, so that text stays behind as an earlier version.

import { isCode } from "./functions.js";
import { NAME } from "./storage.js";

/** @import { Storage } from "./storage.js" */
/** @import { Changes, Texts, Version } from "./types.js" */

const VERSIONS_KEPT = 40; // of each file
const STRETCH_MILLISECONDS = 10 * 60 * 1000;
const LARGE_DELETION = 60; // letters

export class Work {
  /** @type {Map<string, Version>} */
  #newest = new Map();
  /** @type {Map<string, Version>} */
  #unsaved = new Map();
  #stretch = "";
  #stretchBegan = 0;
  #otherTabs = new BroadcastChannel(NAME);

  /**
   * @param {Texts} stubs
   * @param {Storage} storage
   * @param {object} listeners
   * @param {() => void} listeners.onReplaced by anything but typing in this tab
   * @param {(trouble: Error | null) => void} listeners.onSaved
   */
  constructor(stubs, storage, listeners) {
    this.stubs = stubs;
    this.storage = storage;
    this.listeners = listeners;
    this.#otherTabs.onmessage = ({ data }) => this.#adopt(data);
  }

  /** Also for a tab that has slept, and may have missed what the others told it. */
  async read() {
    try {
      const versions = await this.storage.versions();
      this.#adopt(versions);
      const surplus = [...this.#newest.keys()].flatMap((file) =>
        newestFirst(versions.filter((each) => each.file === file)).slice(VERSIONS_KEPT),
      );
      if (surplus.length) await this.storage.forget(surplus);
    } catch (error) {
      this.listeners.onSaved(/** @type {Error} */ (error));
    }
  }

  /** Oldest first, as the grader finds files on a disk. @returns {Texts} */
  get texts() {
    const untouched = Object.entries(this.stubs).filter(([file]) => !this.#newest.has(file));
    const saved = newestFirst([...this.#newest.values()])
      .reverse()
      .flatMap(({ file, text }) => (text === null ? [] : [[file, text]]));
    return Object.fromEntries([...untouched.sort(), ...saved]);
  }

  /** Without the written answers, on which no check depends. @returns {Texts} */
  get code() {
    return Object.fromEntries(Object.entries(this.texts).filter(([file]) => isCode(file)));
  }

  get hasUnsaved() {
    return this.#unsaved.size > 0;
  }

  /**
   * Those that differ from today's text and from each other, newest first.
   * @param {Version[]} stored
   */
  earlier(stored) {
    const seen = new Set(Object.entries(this.texts).map((entry) => JSON.stringify(entry)));
    const stubs = Object.entries(this.stubs).map(([file, text]) => ({
      file,
      text,
      time: 0,
      stretch: "",
    }));
    return [...newestFirst(stored), ...stubs].filter(({ file, text }) => {
      const known = seen.size;
      return text !== null && seen.add(JSON.stringify([file, text])).size > known;
    });
  }

  /**
   * @param {string} file
   * @param {string} text
   * @param {number} deleted how many letters this change took out
   */
  typed(file, text, deleted) {
    if (deleted > LARGE_DELETION || Date.now() - this.#stretchBegan > STRETCH_MILLISECONDS) {
      this.#beginStretch();
    }
    this.#save({ [file]: text });
  }

  /** @param {Changes} changes */
  replace(changes) {
    this.#beginStretch();
    this.#save(changes);
    this.#beginStretch();
    this.listeners.onReplaced();
  }

  #beginStretch() {
    this.#stretch = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.#stretchBegan = Date.now();
  }

  /** @param {Changes} changes */
  async #save(changes) {
    for (const [file, text] of Object.entries(changes)) {
      // Later than all that is known, even if the clock has been put back.
      const time = Math.max(Date.now(), ...[...this.#newest.values()].map((v) => v.time + 1));
      const version = { stretch: this.#stretch, file, text, time };
      this.#newest.set(file, version);
      this.#unsaved.set(file, version);
    }
    const versions = [...this.#unsaved.values()];
    this.#otherTabs.postMessage(versions);
    try {
      await this.storage.save(versions);
      for (const version of versions) {
        if (this.#unsaved.get(version.file) === version) this.#unsaved.delete(version.file);
      }
      this.listeners.onSaved(null);
    } catch (error) {
      this.listeners.onSaved(/** @type {Error} */ (error));
    }
  }

  /** @param {Version[]} versions */
  #adopt(versions) {
    const newer = newestFirst(versions).filter((version) => {
      const isNewer = version.time > (this.#newest.get(version.file)?.time ?? 0);
      if (isNewer) this.#newest.set(version.file, version);
      return isNewer;
    });
    if (newer.length) {
      this.#beginStretch();
      this.listeners.onReplaced();
    }
  }
}

/** @param {Version[]} versions */
export function newestFirst(versions) {
  return [...versions].sort((a, b) => b.time - a.time);
}
