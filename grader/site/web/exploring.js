// The views that run the student's code without scoring it: Prints, Watch, Tables and Quiz.

import { byId, showHtml, showReplay } from "./dom.js";
import { wholeOf } from "./fingerprints.js";

/** @import { Page } from "./main.js" */
/** @import { Ask, Basis, Board, Sketch } from "./types.js" */

export class Exploring {
  /** One of each kind, so that two searches can be compared on one input. @type {Map<string, Promise<Board>>} */
  #boards = new Map();
  /** Of what each view shows. @type {Map<string, Basis>} */
  #ran = new Map();

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    const { progress, editor } = page;
    byId("debug").onclick = () =>
      this.#print((ask) => ask("prints", { work: this.#workToPrint(), id: progress.current.id }));
    byId("run").onclick = () =>
      this.#print(async (ask) => {
        const work = this.#workToPrint();
        editor.follow();
        const ran = await ask("run", { work, file: editor.file });
        editor.markCrash(ran.marks.filter(({ file }) => work[file] === page.work.code[file]));
        return ran;
      });
    byId("watch-example").onclick = () => this.#watch({});
    byId("watch-sketch").onclick = async () => this.#watch((await this.#board())?.read() ?? {});
    byId("tabulate").onclick = () => this.#tabulate();
    byId("new-quiz").onclick = () => this.#quiz();
  }

  /** Turns the views to the exercise in hand. */
  show() {
    const { id, sketch } = this.page.progress.current;
    byId("debug").textContent = `Run ${id} on one case`;
    byId("watch-title").textContent = `Watch ${id}`;
    byId("new-quiz").textContent = `Ask me about ${id}`;
    byId("no-search").hidden = Boolean(sketch);
    byId("watchable").hidden = !sketch;
    byId("watch-sketch").hidden = !Object.keys(sketch ?? {}).length;
    byId("sketch").replaceChildren();
    this.#board().then((board) => {
      if (board && id === this.page.progress.current.id) byId("sketch").replaceChildren(board.node);
    });
    byId("film").replaceChildren();
    this.#restsOn("watch", {});
  }

  workChanged() {
    for (const view of ["prints", "watch", "tables", "quiz"]) {
      byId(`${view}-outdated`).hidden = this.page.fingerprints.hold(this.#ran.get(view) ?? {});
    }
  }

  /**
   * @param {string} view
   * @param {Basis} basis of what it now shows: empty if that is nothing
   */
  #restsOn(view, basis) {
    this.#ran.set(view, basis);
    this.workChanged();
  }

  /** Prints are shown as they come, before the engine can say what they rest on. */
  #workToPrint() {
    const texts = this.page.work.code;
    this.#restsOn("prints", wholeOf(texts));
    return texts;
  }

  async #board() {
    const sketch = this.page.progress.current.sketch ?? {};
    const kind = Object.keys(sketch).join();
    if (!kind) return;
    if (!this.#boards.has(kind))
      this.#boards.set(kind, this.#storedBoard(`sketch ${kind}`, sketch));
    return this.#boards.get(kind);
  }

  /**
   * Makes a board that opens as it was last drawn.
   * @param {string} name of its note in the storage
   * @param {Sketch} given
   */
  async #storedBoard(name, given) {
    const { storage } = this.page.progress;
    const { drawingBoard } = await import("./sketch.js"); // only such a course's site has it
    const drawn = (await storage.notes()).get(name);
    const save = () => storage.note(name, board.read());
    /** @type {Board} */
    const board = drawingBoard({ ...given, ...drawn }, save);
    return board;
  }

  /** @param {(ask: Ask) => Promise<{ before: string, after: string }>} run */
  #print(run) {
    this.page.showView("prints");
    this.page.tasks.look(async (ask, doing) => {
      doing("Running…");
      for (const id of ["before-prints", "printed", "after-prints"]) byId(id).replaceChildren();
      const { before, after } = await run(ask);
      showHtml(byId("before-prints"), before);
      showHtml(byId("after-prints"), after);
      return byId("printed").hasChildNodes() ? "It has run." : "It has run, and printed nothing.";
    });
  }

  /** @param {Sketch} sketch */
  #watch(sketch) {
    const { tasks, progress } = this.page;
    const { id } = progress.current;
    tasks.look(async (ask, doing) => {
      doing(`Running ${id}…`);
      byId("film").replaceChildren();
      this.#restsOn("watch", {});
      const { html, basis } = await ask("watch", { work: this.page.work.code, id, sketch });
      if (id !== progress.current.id) return;
      this.#restsOn("watch", basis);
      await showReplay(byId("film"), html);
      byId("film").scrollIntoView({ block: "start" });
      return "It has run.";
    });
  }

  #quiz() {
    const { tasks, progress } = this.page;
    const { id } = progress.current;
    tasks.look(async (ask, doing) => {
      doing(`Making questions on ${id}…`);
      byId("questions").replaceChildren();
      this.#restsOn("quiz", {});
      const quiz = { work: this.page.work.code, id, seed: Math.floor(Math.random() * 2 ** 40) };
      const { html, basis } = await ask("quiz", quiz);
      this.#restsOn("quiz", basis);
      showHtml(byId("questions"), html);
      for (const [number, form] of [...byId("questions").querySelectorAll("form")].entries()) {
        form.onsubmit = (event) => {
          event.preventDefault();
          const typed = `${new FormData(form).get("answer")}`;
          tasks.act(async (ask) => {
            const { html } = await ask("answer", { ...quiz, number, typed });
            await showHtml(/** @type {HTMLElement} */ (form.lastElementChild), html);
            form.lastElementChild?.scrollIntoView({ block: "nearest" });
          });
        };
      }
    });
  }

  #tabulate() {
    this.page.tasks.look(async (ask, doing) => {
      doing("Making the tables…");
      const { html, basis } = await ask("tables", { work: this.page.work.code });
      this.#restsOn("tables", basis);
      showHtml(byId("tabled"), html);
      return "The tables are made.";
    });
  }
}
