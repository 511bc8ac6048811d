// What else changes when a student closes a file, or goes back to an earlier version of one.

import { definitionOf, isCode } from "./functions.js";
import { newestFirst } from "./work.js";

/** @import { Changes, Texts, Version } from "./types.js" */
/** @typedef {{ texts: Texts, stubs: Texts, versions: Version[] }} History */

/**
 * Files that were opened since are closed if they have its exercises, or they could still be graded.
 * @param {Version} version
 * @param {History} history
 * @returns {Changes}
 */
export function goingBack({ file, text, time, stretch }, history) {
  const { texts, stubs } = history;
  const own = Object.values(stubs)
    .flatMap(exercisesOf)
    .filter((id) => defines({ [file]: text ?? "" }, id) || defines({ [file]: stubs[file] }, id));
  const rivals = Object.keys(texts).filter((other) => {
    const opened = arrivalOf(other, history);
    const isLater = opened && opened.time > time && opened.stretch !== stretch;
    return other !== file && isLater && own.some((id) => defines({ [other]: texts[other] }, id));
  });
  const restored = { ...history, texts: { ...texts, [file]: text ?? "" } };
  return { ...closing(rivals, restored), [file]: text };
}

/**
 * The files whose place they took come back as they were, and a stub for any exercise still missing.
 * @param {string[]} files
 * @param {History} history
 * @returns {Changes}
 */
export function closing(files, history) {
  const { texts, stubs } = history;
  const stretches = files.map((file) => arrivalOf(file, history)?.stretch);
  const left = Object.fromEntries(Object.entries(texts).filter(([file]) => !files.includes(file)));
  const versions = newestFirst(history.versions);
  /** @type {Texts} */
  const back = {};
  for (const file of new Set(versions.map((version) => version.file))) {
    const own = versions.filter((version) => version.file === file);
    if (file in texts || !stretches.includes(own[0].stretch)) continue;
    back[file] = own.find(({ text }) => text !== null)?.text ?? stubs[file] ?? "";
  }
  for (const [file, stub] of Object.entries(stubs)) {
    const open = { ...left, ...back };
    const exercises = exercisesOf(stub);
    const isCovered = exercises.length && exercises.every((id) => defines(open, id));
    if (!(file in open) && !isCovered) back[file] = stub;
  }
  return { ...Object.fromEntries(files.map((file) => [file, null])), ...back };
}

/**
 * The version with which the file was last opened, unless it has been there from the start.
 * @param {string} file
 * @param {History} history
 */
function arrivalOf(file, { stubs, versions }) {
  const own = newestFirst(versions.filter((version) => version.file === file));
  const closed = own.findIndex(({ text }) => text === null);
  if (closed >= 0) return own[closed - 1];
  return file in stubs ? undefined : own.at(-1);
}

/** @param {string} stub */
function exercisesOf(stub) {
  const names = [...stub.matchAll(/^def (\w+)/gm)].map((found) => found[1]);
  return names.filter((name) => definitionOf(name, [["", stub]])?.isStub);
}

/**
 * @param {Texts} texts
 * @param {string} name
 */
function defines(texts, name) {
  const code = Object.entries(texts).filter(([file, text]) => text && isCode(file));
  return Boolean(definitionOf(name, code));
}
