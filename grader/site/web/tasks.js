// What the student has asked for, done in order, with a line that says what is going on.

import { byId, element } from "./dom.js";
import { Stopped } from "./grader.js";

/** @import { Grader } from "./grader.js" */
/** @import { Ask } from "./types.js" */
/** @typedef {(ask: Ask, doing: (what: string) => void) => Promise<string | void>} Task */

/** @param {string[]} sentences */
export function say(...sentences) {
  const paragraphs = sentences.map((text) => element("p", { className: "callout" }, text));
  byId("message").replaceChildren(...paragraphs);
  byId("views").scrollTop = 0;
}

export class Tasks {
  #last = Promise.resolve();
  /** @type {Set<{ givesWay: boolean }>} */
  #wanted = new Set();
  /** @type {{ givesWay: boolean } | null} */
  #running = null;
  #doing = "";
  /** @type {number | null} */
  #loaded = null;

  /** @param {Grader} grader */
  constructor(grader) {
    this.grader = grader;
  }

  /** One that only shows something, and gives way to whatever is asked for next. @param {Task} task */
  look(task) {
    this.#add(task, true);
  }

  /** One that changes or delivers the work, and so waits for its turn. @param {Task} task */
  act(task) {
    this.#add(task, false);
  }

  /** @param {Promise<unknown>} first */
  waitFor(first) {
    this.#last = first.then(() => {});
  }

  /** Ends what is running. What was asked for since then takes its turn. */
  stop() {
    if (this.#running) this.#wanted.delete(this.#running);
    this.grader.stop();
    this.#doing = "Stopped.";
    this.#draw();
  }

  /** @param {number | null} share of the download, or null when Python has loaded */
  loading(share) {
    this.#loaded = share;
    this.#draw();
  }

  /**
   * @param {Task} task
   * @param {boolean} givesWay
   */
  #add(task, givesWay) {
    const ticket = { givesWay };
    for (const earlier of this.#wanted) if (earlier.givesWay) this.#wanted.delete(earlier);
    if (!this.#wanted.size) say();
    this.#wanted.add(ticket);
    /** @type {Ask} */
    const ask = async (what, details) => {
      const answer = await this.grader.ask(what, details);
      if (!this.#wanted.has(ticket)) throw new Stopped();
      return answer;
    };
    const doing = (/** @type {string} */ what) => {
      this.#doing = what;
      this.#draw();
    };
    this.#last = this.#last.then(async () => {
      this.#running = ticket;
      try {
        if (this.#wanted.has(ticket)) this.#doing = (await task(ask, doing)) ?? "";
      } catch (error) {
        if (error instanceof Stopped) return;
        this.#doing = "";
        say(/** @type {Error} */ (error).message);
      } finally {
        this.#wanted.delete(ticket);
        this.#running = null;
        this.#draw();
      }
    });
    this.#draw();
  }

  #draw() {
    const bar = /** @type {HTMLProgressElement} */ (byId("loading"));
    const stop = byId("stop");
    const busy = this.#wanted.size > 0;
    const isWaiting = this.#running && [...this.#wanted].some((each) => each !== this.#running);
    let words = isWaiting ? `${this.#doing} Your next request waits for that.` : this.#doing;
    if (this.#loaded !== null) {
      const stage = this.#loaded < 1 ? "Loading Python" : "Starting Python";
      words = busy ? `${stage} first…` : `${words} ${stage}. You can type already.`;
      if (this.#loaded < 1) bar.value = this.#loaded;
      else bar.removeAttribute("value");
    }
    bar.hidden = this.#loaded === null;
    if (!busy && document.activeElement === stop) byId("check").focus();
    stop.hidden = !busy;
    if (byId("activity").textContent !== words) byId("activity").textContent = words;
  }
}
