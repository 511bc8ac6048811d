// CodeMirror, with a tab for each file.

import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
  undo,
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
import { definitionOf, isCode } from "./functions.js";
import { hangingLines, markedLines, setMarks } from "./lines.js";

/** @import { Mark, Texts, Typed } from "./types.js" */

const INDENT = "    ";

export class Editor {
  file = "";
  /** Each keeps its own cursor and undo history. @type {Map<string, EditorState>} */
  #states = new Map();
  #follows = true;
  #marksACrash = false;
  #view = new EditorView({ parent: byId("editor") });

  /**
   * @param {object} listeners
   * @param {(typed: Typed) => void} listeners.onTyped
   * @param {() => void} listeners.onCheck
   */
  constructor(listeners) {
    this.listeners = listeners;
    // A phone's keyboard has no keys for these.
    for (const [id, command] of Object.entries({ outdent: indentLess, indent: indentMore, undo })) {
      byId(id).onclick = () => {
        command(this.#view);
        this.#view.focus();
      };
    }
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
    const button = (/** @type {string} */ name) => {
      const onclick = () => {
        this.#follows = false;
        this.open(name);
      };
      return element("button", { type: "button", onclick }, name);
    };
    byId("files").replaceChildren(...names.map(button));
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
    for (const button of byId("files").children) {
      button.setAttribute("aria-current", `${button.textContent === file}`);
    }
  }

  /** Lets the page move the editor, until the student next does something in it. */
  follow() {
    this.#follows = true;
  }

  /**
   * @param {string} name
   * @param {string} usualFile
   */
  goToFunction(name, usualFile) {
    if (!this.#follows) return;
    const files = [usualFile, ...this.#states.keys()].filter(isCode);
    const found = definitionOf(
      name,
      files.map((file) => [file, `${this.#states.get(file)?.doc}`]),
    );
    this.open(found?.file ?? usualFile);
    if (!found) return;
    this.#view.dispatch({ selection: { anchor: found.from + found.code.length } });
    this.#scrollTo(found.from, "start");
  }

  /** A run that did not crash leaves a check's marks alone. @param {Mark[]} marks */
  markCrash(marks) {
    if (marks.length || this.#marksACrash) this.mark(marks);
    this.#marksACrash = marks.length > 0;
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    this.#marksACrash = false;
    for (const [file, state] of this.#states) {
      const change = { effects: setMarks.of(marks.filter((mark) => mark.file === file)) };
      if (file === this.file) this.#view.dispatch(change);
      else this.#states.set(file, state.update(change).state);
    }
    const [first] = marks;
    const lines = first && this.#states.get(first.file)?.doc;
    if (this.#follows && lines && first.line <= lines.lines) {
      this.open(first.file);
      this.#scrollTo(lines.line(Math.max(first.line, 1)).from);
    }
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
          { key: "Tab", run: tab, shift: indentLess },
          ...defaultKeymap,
          ...historyKeymap,
          ...searchKeymap,
        ]),
        isCode(file) ? python() : [],
        indentUnit.of(INDENT),
        EditorView.clipboardInputFilter.of((text) =>
          text.replace(/^\t+/gm, (tabs) => INDENT.repeat(tabs.length)),
        ),
        indentOnInput(),
        bracketMatching(),
        syntaxHighlighting(classHighlighter),
        lineNumbers(),
        highlightSpecialChars({ addSpecialChars: /[\t\u00a0]/ }), // they look like spaces, and are not
        history(),
        markedLines,
        EditorView.lineWrapping,
        hangingLines,
        EditorView.contentAttributes.of({
          "aria-label": isCode(file) ? `Code of ${file}` : "Your written answers",
          spellcheck: `${!isCode(file)}`,
          "aria-describedby": "keys",
          tabindex: "0",
        }),
        EditorView.updateListener.of(({ state, changes, transactions }) => {
          this.#states.set(file, state);
          if (!changes.empty || transactions.some((each) => each.isUserEvent("select"))) {
            this.#follows = false;
          }
          if (changes.empty) return;
          let deleted = 0;
          changes.iterChangedRanges((from, to) => {
            deleted += to - from;
          });
          const cursor = state.selection.main.head;
          this.listeners.onTyped({ file, text: state.doc.toString(), deleted, cursor });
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

/** At the start of a line, or with a selection, it indents. @param {EditorView} view */
function tab(view) {
  const { head, empty } = view.state.selection.main;
  const before = view.state.sliceDoc(view.state.doc.lineAt(head).from, head);
  if (!empty || !before.trim()) return indentMore(view);
  view.dispatch(view.state.replaceSelection(INDENT), { userEvent: "input" });
  return true;
}
