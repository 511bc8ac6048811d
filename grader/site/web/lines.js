// How the editor's lines look: those that a check points at, and those that are too long to fit.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

/** @import { Mark } from "./types.js" */

const DEEPEST_HANG = 24; // letters, so that a phone has room left

/** @type {import("@codemirror/state").StateEffectType<Mark[]>} */
export const setMarks = StateEffect.define();

export const markedLines = StateField.define({
  create: () => Decoration.none,
  update(shown, { changes, effects, newDoc }) {
    const marks = effects.find((effect) => effect.is(setMarks))?.value;
    if (!marks) return shown.map(changes);
    const lines = marks
      .filter(({ line }) => line >= 1 && line <= newDoc.lines)
      .map(({ line, proven }) => {
        const title = proven ? "A change here was tested, and helps" : "The message points here";
        const look = Decoration.line({
          class: proven ? "proven" : "pointed",
          attributes: { title },
        });
        return look.range(newDoc.line(line).from);
      });
    return Decoration.set(lines, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** The rest of a wrapped line hangs under its start, or it would look like a dedent. */
export const hangingLines = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = [];
  for (let number = 1; number <= doc.lines; number++) {
    const { text, from } = doc.line(number);
    const hang = Math.min(text.search(/[^ ]|$/) + 2, DEEPEST_HANG);
    lines.push(Decoration.line({ attributes: { style: `--hang: ${hang}ch` } }).range(from));
  }
  return Decoration.set(lines);
});
