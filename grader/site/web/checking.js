// Checking, and the Result view.

import { byId, element, showHtml } from "./dom.js";
import { definitionOf } from "./functions.js";
import { showHints } from "./hints.js";

/** @import { Page } from "./main.js" */
/** @import { Ask, Basis, Checked, Texts } from "./types.js" */

export class Checking {
  /** Each exercise's last result. @type {Map<string, Checked>} */
  #results = new Map();
  /** Of the score that is shown. @type {Basis | null} */
  #scored = null;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  one() {
    const { tasks, work, progress, editor, showView } = this.page;
    const { id } = progress.current;
    editor.follow();
    showView("verdict");
    tasks.look(async (ask, doing) => {
      const texts = work.code;
      doing(`Checking ${id}…`);
      byId("overview").replaceChildren();
      this.#keep(id, await ask("check", { work: texts, id }));
      return this.#prove(id, texts, ask, doing);
    });
  }

  all() {
    const { tasks, work, progress, fingerprints, editor, showView, turnTo } = this.page;
    editor.follow();
    showView("verdict");
    this.#dropScore();
    tasks.look(async (ask, doing) => {
      const texts = work.code;
      for (const { id } of progress.exercises) {
        doing(`Checking ${id}…`);
        this.#keep(id, await ask("check", { work: texts, id }));
      }
      const total = await ask("total", { work: texts });
      if (!fingerprints.hold(total.basis)) return "Your code changed during the check.";
      this.#scored = total.basis;
      byId("score").textContent = total.score;
      const next = progress.named(total.next);
      if (next && next !== progress.current) turnTo(next);
      showHtml(byId("overview"), total.html);
      if (next) return this.#prove(next.id, texts, ask, doing);
      byId("outcome").replaceChildren();
      byId("next").hidden = true;
    });
  }

  /** Shows what is known of the exercise in hand. */
  show() {
    const { progress, fingerprints, editor, work } = this.page;
    const { id } = progress.current;
    const result = this.#results.get(id);
    const isCurrent = result && fingerprints.hold(result.basis);
    const isBegun = definitionOf(id, Object.entries(work.code))?.isStub === false;
    const invitation = `${isBegun ? "Press" : `Write ${id}, and press`} “Check ${id}”, below the editor.`;
    if (result) showHtml(byId("outcome"), result.html);
    else byId("outcome").replaceChildren(element("p", { className: "soft" }, invitation));
    editor.mark(isCurrent ? result.marks : []);
    showHints(progress, isCurrent ? result.edit : "", isCurrent ? result.needlessHints : []);
    this.workChanged();
  }

  workChanged() {
    const { progress, fingerprints } = this.page;
    const result = this.#results.get(progress.current.id);
    const isOutdated = result !== undefined && !fingerprints.hold(result.basis);
    byId("outdated").hidden = !isOutdated;
    this.#offerNext(result?.status === "passed" && !isOutdated);
    if (this.#scored && !fingerprints.hold(this.#scored)) this.#dropScore();
  }

  /** For work that has been replaced as a whole. */
  forget() {
    this.#results.clear();
    this.show();
  }

  /**
   * @param {string} id
   * @param {Texts} texts
   * @param {Ask} ask
   * @param {(what: string) => void} doing
   */
  async #prove(id, texts, ask, doing) {
    const result = this.#results.get(id);
    if (!result) return;
    const { status, score, max_score } = result.verdict;
    const said = `${id}: ${result.status}, ${score} of ${max_score} points.`;
    if (status === "failed") {
      doing(`${said} Looking for the line at fault…`);
      const proven = await ask("prove", { work: texts, id });
      // Otherwise nothing is new, and a replay that is being watched is left alone.
      if (proven.html !== result.html) this.#keep(id, proven);
    }
    return said;
  }

  /**
   * @param {string} id
   * @param {Checked} result
   */
  #keep(id, result) {
    const { progress } = this.page;
    this.#results.set(id, result);
    progress.setStatus(id, result.status, result.statusBasis);
    if (id === progress.current.id) this.show();
  }

  /** @param {boolean} passed */
  #offerNext(passed) {
    const { progress, editor, turnTo } = this.page;
    const later = progress.exercises.slice(progress.exercises.indexOf(progress.current) + 1);
    const next = [...later, ...progress.exercises].find((e) => progress.status(e.id) !== "passed");
    const button = byId("next");
    button.hidden = !(passed && next);
    button.textContent = `Next: ${next?.id}`;
    button.onclick = () => {
      editor.follow();
      if (next) turnTo(next);
      byId("code").focus();
    };
  }

  #dropScore() {
    this.#scored = null;
    byId("score").replaceChildren();
    byId("overview").replaceChildren();
  }
}
