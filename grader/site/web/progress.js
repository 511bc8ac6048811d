// The list of exercises: the one in hand, each one's last verdict, and the hints that were seen.

import { byId } from "./dom.js";

/** @import { Fingerprints } from "./fingerprints.js" */
/** @import { Storage } from "./storage.js" */
/** @import { Basis, Exercise, Texts } from "./types.js" */

export class Progress {
  /** @type {Map<string, any>} */
  #notes = new Map();
  #text = "";

  /**
   * @param {Exercise[]} exercises
   * @param {Storage} storage
   * @param {Fingerprints} fingerprints
   */
  constructor(exercises, storage, fingerprints) {
    this.fingerprints = fingerprints;
    this.exercises = exercises;
    this.storage = storage;
  }

  async read() {
    for (const [name, value] of await this.storage.notes()) {
      // Each tab has its own exercise in hand.
      if (name !== "current" || !this.#notes.has(name)) this.#notes.set(name, value);
    }
    this.#draw();
  }

  get current() {
    return this.named(this.#notes.get("current")) ?? this.exercises[0];
  }

  set current(exercise) {
    this.#note("current", exercise.id);
  }

  /** @param {string | null | undefined} id */
  named(id) {
    return this.exercises.find((exercise) => exercise.id === id);
  }

  /** @param {string} id @returns {string} empty if it has not been checked as it stands */
  status(id) {
    const checked = this.#notes.get(`status ${id}`);
    if (!checked) return "";
    // An earlier release stored the exercise's code in the place of a basis.
    const holds = checked.basis
      ? this.fingerprints.hold(checked.basis)
      : checked.code.split("\n").every((/** @type {string} */ line) => this.#text.includes(line));
    return holds ? checked.status : "";
  }

  /**
   * @param {string} id
   * @param {string} status
   * @param {Basis} basis
   */
  setStatus(id, status, basis) {
    this.#note(`status ${id}`, { status, basis });
  }

  /** @param {Texts} texts */
  workChanged(texts) {
    this.#text = Object.values(texts).join("\n");
    const known = this.fingerprints.current;
    for (const { id } of this.exercises) {
      if (!known || !this.#notes.get(`status ${id}`)?.code) continue;
      this.setStatus(id, this.status(id), { [`${id} code`]: known[`${id} code`] ?? "" });
    }
    this.#draw();
  }

  /** @param {string} id @returns {number} */
  hintsSeen(id) {
    return this.#notes.get(`hints ${id}`) ?? 0;
  }

  /**
   * @param {string} id
   * @param {number} count
   */
  setHintsSeen(id, count) {
    this.#note(`hints ${id}`, count);
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  #note(name, value) {
    if (this.#notes.get(name) === value) return;
    this.#notes.set(name, value);
    this.storage.note(name, value);
    this.#draw();
  }

  #draw() {
    for (const button of byId("exercises").querySelectorAll("button")) {
      const id = button.dataset.id ?? "";
      const status = this.status(id);
      button.dataset.status = status;
      button.title = status;
      button.setAttribute("aria-current", id === this.current.id ? "step" : "false");
      button.querySelector(".said")?.replaceChildren(status && `, ${status}`);
    }
    const required = this.exercises.filter(({ bonus }) => !bonus);
    const passed = required.filter(({ id }) => this.status(id) === "passed");
    byId("progress").textContent = `${passed.length} of ${required.length} passed`;
  }
}
