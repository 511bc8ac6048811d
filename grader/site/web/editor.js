// CodeMirror, with a tab for each file.

import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
} from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { byId, element } from "./dom.js";
import { hangingLines, markedLines, setMarks } from "./lines.js";

/** @import { Mark, Texts } from "./types.js" */

export class Editor {
  file = "";
  /** Each keeps its own cursor and undo history. @type {Map<string, EditorState>} */
  #states = new Map();
  #view = new EditorView({ parent: byId("editor") });

  /**
   * @param {object} listeners
   * @param {(file: string, text: string, inFunction: string) => void} listeners.onTyped
   * @param {() => void} listeners.onCheck
   */
  constructor(listeners) {
    this.listeners = listeners;
  }

  /**
   * @param {Texts} texts
   * @param {string[]} usual the files that come first
   */
  setFiles(texts, usual) {
    const names = [...new Set([...usual, ...Object.keys(texts).sort()])].filter((n) => n in texts);
    const before = this.#states;
    this.#states = new Map(
      names.map((name) => {
        const state = before.get(name) ?? this.#newState(name, texts[name]);
        return [name, withText(state, texts[name])];
      }),
    );
    const tab = (/** @type {string} */ name) =>
      element("button", { type: "button", onclick: () => this.open(name) }, name);
    byId("files").replaceChildren(...names.map(tab));
    this.open(names.includes(this.file) ? this.file : names[0]);
  }

  /** @param {string} file */
  open(file) {
    const state = this.#states.get(file);
    if (!state) return;
    const isAnother = file !== this.file;
    this.file = file;
    if (state !== this.#view.state) this.#view.setState(state);
    if (isAnother) this.#scrollTo(state.selection.main.head);
    for (const tab of byId("files").children) {
      tab.setAttribute("aria-current", `${tab.textContent === file}`);
    }
  }

  /**
   * @param {string} name
   * @param {string} usualFile
   */
  goToFunction(name, usualFile) {
    const definition = new RegExp(`^(def +)?${name} *[(=]`, "m");
    for (const file of [usualFile, ...this.#states.keys()]) {
      const at = this.#states.get(file)?.doc.toString().search(definition) ?? -1;
      if (at >= 0) return this.#goTo(file, at, "start");
    }
    this.open(usualFile);
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    for (const [file, state] of this.#states) {
      const change = { effects: setMarks.of(marks.filter((mark) => mark.file === file)) };
      if (file === this.file) this.#view.dispatch(change);
      else this.#states.set(file, state.update(change).state);
    }
    const [first] = marks;
    const lines = first && this.#states.get(first.file)?.doc;
    if (lines && first.line <= lines.lines) {
      this.open(first.file);
      this.#scrollTo(lines.line(Math.max(first.line, 1)).from);
    }
  }

  /**
   * @param {string} file
   * @param {number} position
   * @param {"start" | "center"} where
   */
  #goTo(file, position, where) {
    this.open(file);
    this.#view.dispatch({ selection: { anchor: position } });
    this.#scrollTo(position, where);
  }

  /**
   * The editor alone: on a phone, the page must stay where it is being read.
   * @param {number} position
   * @param {"start" | "center"} where
   */
  #scrollTo(position, where = "center") {
    const { scrollDOM } = this.#view;
    const scroll = () => {
      const { top } = this.#view.lineBlockAt(Math.min(position, this.#view.state.doc.length));
      scrollDOM.scrollTop = top - (where === "start" ? 12 : scrollDOM.clientHeight / 2);
    };
    scroll();
    // Again once the lines there have been drawn: until then their heights are estimates.
    requestAnimationFrame(() => requestAnimationFrame(scroll));
  }

  /**
   * @param {string} file
   * @param {string} text
   */
  #newState(file, text) {
    const check = () => {
      this.listeners.onCheck();
      return true;
    };
    return EditorState.create({
      doc: text,
      extensions: [
        keymap.of([
          { key: "Mod-Enter", run: check },
          { key: "Mod-s", run: check },
          { key: "Tab", run: indentMore, shift: indentLess },
          ...defaultKeymap,
          ...historyKeymap,
          ...searchKeymap,
        ]),
        python(),
        indentUnit.of("    "),
        indentOnInput(),
        bracketMatching(),
        syntaxHighlighting(classHighlighter),
        lineNumbers(),
        highlightSpecialChars({ addSpecialChars: /\u00a0/ }), // pasted from a page, and not Python
        history(),
        markedLines,
        EditorView.lineWrapping,
        hangingLines,
        EditorView.contentAttributes.of({
          "aria-label": `Code of ${file}`,
          "aria-describedby": "keys",
          tabindex: "0",
        }),
        EditorView.updateListener.of(({ state, docChanged }) => {
          this.#states.set(file, state);
          if (docChanged) this.listeners.onTyped(file, state.doc.toString(), functionAround(state));
        }),
      ],
    });
  }
}

/**
 * Only the part that differs is changed, so the cursor stays, and undo brings the old text back.
 * @param {EditorState} state
 * @param {string} text
 */
function withText(state, text) {
  const old = state.doc.toString();
  if (old === text) return state;
  let from = 0;
  while (old[from] === text[from]) from += 1;
  let kept = 0;
  const most = Math.min(old.length, text.length) - from;
  while (kept < most && old.at(-1 - kept) === text.at(-1 - kept)) kept += 1;
  const changes = { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
  return state.update({ changes, effects: setMarks.of([]) }).state;
}

/**
 * The name of the top-level function that the cursor is in, if any.
 * @param {EditorState} state
 */
function functionAround({ doc, selection }) {
  for (let number = doc.lineAt(selection.main.head).number; number > 0; number--) {
    const { text } = doc.line(number);
    if (/^\w/.test(text)) return /^def +(\w+)/.exec(text)?.[1] ?? "";
  }
  return "";
}
