// Whether something that is shown is still true of the student's code.
//
// The engine says what each answer rests on: its basis, which is some of the work's fingerprints.
// After every edit it is asked for the fingerprints again.

import { byId } from "./dom.js";

/** @import { Grader } from "./grader.js" */
/** @import { Storage } from "./storage.js" */
/** @import { Basis, Texts } from "./types.js" */

const PATIENCE_MILLISECONDS = 1000;

/** For what may depend on any letter of the work. @param {Texts} texts @returns {Basis} */
export function wholeOf(texts) {
  return { work: JSON.stringify(texts) };
}

export class Fingerprints {
  #work = "";
  /** The engine's last answer, with the `work` that it is of. @type {Basis} */
  #known = {};
  #isOverdue = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {Grader} grader
   * @param {Storage} storage
   * @param {() => void} onChanged
   */
  constructor(grader, storage, onChanged) {
    this.grader = grader;
    this.storage = storage;
    this.onChanged = onChanged;
  }

  /** Those of the last visit, so that the ticks need not wait for Python. */
  async read() {
    this.#known = (await this.storage.notes()).get("fingerprints") ?? {};
  }

  /** Those of the work as it stands, if the engine has given them. */
  get current() {
    return this.#known.work === this.#work ? this.#known : null;
  }

  /** @param {Basis} basis */
  hold(basis) {
    /** @type {Basis} */
    const now = { ...(this.#isOverdue ? {} : this.#known), work: this.#work };
    return Object.entries(basis).every(([name, digest]) => now[name] === digest);
  }

  /** @param {Texts} texts */
  workChanged(texts) {
    const { work } = wholeOf(texts);
    if (work === this.#work) return;
    const isFirst = !this.#work;
    this.#work = work;
    // The last ones serve for a moment, or the ticks would flicker at every key.
    if (this.current || isFirst) this.#setOverdue(!this.current);
    else this.#timer ??= setTimeout(() => this.#setOverdue(true), PATIENCE_MILLISECONDS);
    this.#announce();
    this.grader.follow(texts, (digests) => this.#take({ ...digests, work }));
  }

  /** @param {Basis} known */
  #take(known) {
    this.#known = known;
    if (this.current) {
      this.#setOverdue(false);
      this.storage.note("fingerprints", known);
    } else if (!this.#isOverdue) {
      clearTimeout(this.#timer); // the student types on, and the engine keeps up
      this.#timer = setTimeout(() => this.#setOverdue(true), PATIENCE_MILLISECONDS);
      this.#announce();
    }
  }

  /** @param {boolean} isOverdue */
  #setOverdue(isOverdue) {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#isOverdue = isOverdue;
    this.#announce();
  }

  #announce() {
    byId("exercises").setAttribute("aria-busy", `${!this.current && !this.#isOverdue}`);
    this.onChanged();
  }
}
