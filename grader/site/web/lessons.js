// The lesson pane.

import { byId, tabs } from "./dom.js";

/** @import { Exercise } from "./types.js" */

const showLesson = tabs(byId("lesson-tabs"));
/** @type {Exercise | null} */
let latest = null;

byId("fold").onclick = () => {
  const folded = document.body.classList.toggle("folded");
  byId("fold").textContent = folded ? "Show lesson" : "Hide lesson";
  byId("fold").setAttribute("aria-expanded", `${!folded}`);
  if (!folded && latest) turnTo(latest);
};

/**
 * Turns to where the lesson begins to lead up to the exercise: just after the one before it.
 * @param {Exercise} exercise
 */
export function turnTo(exercise) {
  latest = exercise;
  const lesson = document.getElementById(`lesson-${exercise.lesson}`);
  if (!lesson) return;
  showLesson(lesson.id);
  const headings = [...lesson.querySelectorAll("h2")];
  const own = headings.findIndex((each) => each.querySelector("code")?.textContent === exercise.id);
  const before = headings
    .slice(0, Math.max(own, 0))
    .findLastIndex((each) => each.textContent?.startsWith("Exercise"));
  lesson.scrollTop = before < 0 ? 0 : headings[before + 1].offsetTop - 16;
}
