// What a reader can do in a lesson: predict, change and run an example, and try their own search.

import { byId, element, showReplay } from "./dom.js";
import { Stopped } from "./grader.js";

/** @import { Page } from "./main.js" */
/** @import { Ask, Diagram } from "./types.js" */

export class Reading {
  /** Where prints go while an example runs. @type {HTMLElement | null} */
  transcript = null;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    for (const lesson of byId("lesson").querySelectorAll(".lesson")) {
      for (const word of lesson.querySelectorAll("p > strong:first-child")) {
        if (/^Predict\b/.test(word.textContent) && word.parentElement) askFirst(word.parentElement);
      }
      /** @type {string[]} */
      const earlier = [];
      for (const code of lesson.querySelectorAll(".language-python, .language-pycon")) {
        const isExample = code.matches(".language-pycon");
        const source = isExample ? withoutPrompts(code.textContent) : code.textContent;
        if (isExample && source) this.#offerToRun(code, source, [...earlier]);
        earlier.push(source);
      }
      for (const diagram of lesson.querySelectorAll("[data-exercise]")) {
        this.#offerOwnSearch(/** @type {Diagram} */ (diagram));
      }
    }
  }

  /**
   * @param {Element} code
   * @param {string} source
   * @param {string[]} earlier
   */
  #offerToRun(code, source, earlier) {
    const printed = code.textContent;
    const box = element("textarea", {
      value: source,
      ariaLabel: "The example's code",
      wrap: "off",
    });
    Object.assign(box, { spellcheck: false, autocapitalize: "off" });
    const fit = () => box.setAttribute("rows", `${box.value.split("\n").length + 1}`);
    const status = element("span", { className: "soft", role: "status" });
    const run = () =>
      this.#run(status, async (ask) => {
        code.replaceChildren();
        this.transcript = /** @type {HTMLElement} */ (code);
        try {
          return (await ask("example", { work: { example: box.value }, earlier })).ending;
        } finally {
          this.transcript = null;
        }
      });
    const change = button("Change and run", () => setChanging(true));
    const putBack = button("Put back", () => setChanging(false));
    const actions = element("div", { className: "actions" }, button("Run", run), putBack, status);
    const editor = element("div", { className: "example", hidden: true }, box, actions);

    /** @param {boolean} isChanging */
    const setChanging = (isChanging) => {
      if (this.transcript === code) this.page.tasks.stop();
      [editor.hidden, change.hidden] = [!isChanging, isChanging];
      [box.value, code.textContent, status.textContent] = [source, printed, ""];
      fit();
      (isChanging ? box : change).focus();
    };
    box.oninput = fit;
    box.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
    };
    change.className = "change";
    code.parentElement?.before(editor);
    code.parentElement?.after(change);
  }

  /** @param {Diagram} diagram */
  #offerOwnSearch(diagram) {
    const { progress, work } = this.page;
    const id = diagram.dataset.exercise ?? "";
    if (!progress.named(id)) return; // the course leaves it out
    const status = element("span", { className: "soft", role: "status" });
    const film = element("div", { className: "gridwalk own-search" });
    const buttons = diagram.sketches().map(({ how }, at) =>
      button(`Run my ${id} on this${how}`, () => {
        const { sketch } = diagram.sketches()[at];
        this.#run(status, async (ask) => {
          film.replaceChildren();
          await showReplay(film, (await ask("watch", { work: work.code, id, sketch })).html);
          return "";
        });
      }),
    );
    diagram.after(element("div", { className: "actions" }, ...buttons, status), film);
  }

  /**
   * Tells how it goes beside the button, since on a phone the other panes are out of sight.
   * @param {HTMLElement} status
   * @param {(ask: Ask) => Promise<string>} task
   */
  #run(status, task) {
    status.textContent = "Waiting for Python…";
    this.page.tasks.act(async (ask, doing) => {
      doing("Running…");
      status.replaceChildren(
        "Running… ",
        button("Stop", () => this.page.tasks.stop()),
      );
      try {
        status.textContent = (await task(ask)) || "It has run.";
      } catch (error) {
        status.textContent =
          error instanceof Stopped ? "Stopped." : /** @type {Error} */ (error).message;
      }
    });
  }
}

/** Keeps the answer that follows a question closed until the reader has made a guess.
 * @param {HTMLElement} question */
function askFirst(question) {
  let next = question.nextElementSibling;
  while (next && !next.matches("details:not(.primer), h1, h2, h3")) next = next.nextElementSibling;
  if (!(next instanceof HTMLDetailsElement) || next.hidden) return;
  const answer = next;
  const guess = element("input", { required: true, autocomplete: "off" });
  const summary = answer.querySelector("summary");
  const show = element("button", {}, summary?.textContent ?? "");
  const label = element("label", {}, "Your prediction", guess);
  const form = element("form", { className: "predict" }, label, show);
  form.onsubmit = (event) => {
    event.preventDefault();
    form.replaceChildren(element("p", {}, element("b", {}, "You predicted: "), guess.value));
    [answer.hidden, answer.open] = [false, true];
    summary?.focus({ preventScroll: true });
  };
  answer.hidden = true;
  answer.before(form);
}

/** @param {string} transcript */
function withoutPrompts(transcript) {
  const typed = transcript.split("\n").filter((line) => /^(>>>|\.\.\.)( |$)/.test(line));
  return typed.map((line) => line.slice(4)).join("\n");
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
function button(label, onclick) {
  return element("button", { type: "button", onclick }, label);
}
