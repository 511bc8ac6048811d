// Puts the page together. No rule of grading is in any of these scripts: the worker has them all.

import { Checking } from "./checking.js";
import { byId, tabs } from "./dom.js";
import { Editor } from "./editor.js";
import { handleErasing, startAfresh } from "./erasing.js";
import { Exploring } from "./exploring.js";
import { handleFiles } from "./files.js";
import { Fingerprints } from "./fingerprints.js";
import { functionAt, isCode } from "./functions.js";
import { Grader } from "./grader.js";
import * as lessons from "./lessons.js";
import { Progress } from "./progress.js";
import { Reading } from "./reading.js";
import { Storage } from "./storage.js";
import { say, Tasks } from "./tasks.js";
import { Work } from "./work.js";

/** @import { Course, Exercise, Typed } from "./types.js" */
/**
 * What the views share.
 * @typedef {object} Page
 * @property {Work} work
 * @property {Progress} progress
 * @property {Fingerprints} fingerprints
 * @property {Editor} editor
 * @property {Tasks} tasks
 * @property {(view: string) => void} showView
 * @property {(exercise: Exercise) => void} turnTo
 */

/** @type {Course} */
const course = JSON.parse(byId("course").textContent ?? "");
const storage = new Storage(startAfresh);
const work = new Work(course.stubs, storage, { onReplaced: showFiles, onSaved });
const editor = new Editor({ onTyped, onCheck: () => checking.one() });
const grader = new Grader(course, {
  onLoading: (share) => tasks.loading(share),
  onPrinted: (text) => (reading.transcript ?? byId("printed")).append(text),
});
const fingerprints = new Fingerprints(grader, storage, showWhatHolds);
const progress = new Progress(course.exercises, storage, fingerprints);
const tasks = new Tasks(grader);
const showPanel = tabs(byId("view-tabs"));
/** @type {Page} */
const page = { work, progress, fingerprints, editor, tasks, showView, turnTo };
const checking = new Checking(page);
const exploring = new Exploring(page);
const reading = new Reading(page);
let hasAskedToPersist = false;

/** @param {string} view */
function showView(view) {
  showPanel(view);
  byId("views").scrollTop = 0;
  byId("result").scrollIntoView({ block: "nearest" }); // on a phone it is below the code
}

function showFiles() {
  const usual = course.exercises.map(({ file }) => file);
  editor.setFiles(work.texts, usual);
  fingerprints.workChanged(work.code);
}

function showWhatHolds() {
  progress.workChanged(work.code);
  checking.workChanged();
  exploring.workChanged();
}

/** @param {Exercise} exercise */
function takeUp(exercise) {
  progress.current = exercise;
  byId("check").textContent = `Check ${exercise.id}`;
  checking.show();
  exploring.show();
}

/** @param {Exercise} exercise */
function turnTo(exercise) {
  lessons.turnTo(exercise);
  editor.goToFunction(exercise.id, exercise.file);
  takeUp(exercise);
}

/** @param {Typed} typed */
function onTyped({ file, text, deleted, cursor }) {
  work.typed(file, text, deleted);
  if (!isCode(file)) return;
  fingerprints.workChanged(work.code);
  const edited = progress.named(functionAt(text, cursor));
  // Later, since CodeMirror takes no change while it reports one.
  if (edited && edited !== progress.current) queueMicrotask(() => takeUp(edited));
}

/** @param {Error | null} trouble */
function onSaved(trouble) {
  const warning = trouble
    ? `This browser is not storing your work (${trouble.name}). Before you close the page, ` +
      "press “Download to hand in”, at the top of the page, or save a copy with “More…”, above " +
      "the editor. You can open it here later."
    : "";
  if (byId("unsaved").textContent !== warning) byId("unsaved").textContent = warning;
  byId("saved").textContent = trouble ? "Not saved" : "Saved in this browser";
  if (!trouble && !hasAskedToPersist) askToPersist();
}

/** Not before there is work to keep, since Firefox puts the question to the student. */
async function askToPersist() {
  hasAskedToPersist = true;
  // There is no such request on plain http.
  byId("evictable").hidden = await navigator.storage?.persist().catch(() => false);
}

/** After Python has loaded, so that the two do not download the same files side by side. */
async function keepOffline() {
  try {
    const registration = await navigator.serviceWorker.register("offline.js");
    await registration.update().catch(() => {}); // which fails offline
    const { installing } = registration;
    if (installing) await new Promise((done) => installing.addEventListener("statechange", done));
    await navigator.serviceWorker.ready;
    byId("offline").textContent = "This page now works offline too.";
  } catch {
    byId("offline").textContent = "This page needs the network each time that it is opened.";
  }
}

byId("unstarted").remove();
grader.load().then(keepOffline, (error) => say(error.message));
byId("check").onclick = () => checking.one();
byId("check-all").onclick = () => checking.all();
byId("stop").onclick = () => tasks.stop();
for (const button of byId("exercises").querySelectorAll("button")) {
  button.onclick = () => {
    editor.follow();
    turnTo(progress.named(button.dataset.id) ?? progress.current);
  };
}
handleFiles(page, (changes) => {
  work.replace(changes);
  checking.forget();
  editor.follow();
  editor.goToFunction(progress.current.id, progress.current.file);
});
handleErasing(page, storage);
addEventListener("focus", () => Promise.all([work.read(), progress.read()]));
addEventListener("beforeunload", (event) => {
  const isLeavingWork = work.hasUnsaved && byId("unsaved").textContent && !document.body.inert;
  if (isLeavingWork) event.preventDefault();
});

navigator.storage?.persisted().then((granted) => {
  byId("evictable").hidden = granted;
});

const stored = fingerprints.read().then(() => Promise.all([work.read(), progress.read()]));
tasks.waitFor(stored);
await stored;
showFiles();
turnTo(progress.current);
