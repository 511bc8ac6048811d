// The hints, one at a time. The last is the proven edit, where there is one and the course allows.

import { byId, element } from "./dom.js";

/** @import { Progress } from "./progress.js" */

/**
 * @param {Progress} progress
 * @param {string} edit as HTML, or empty
 * @param {number[]} needless the numbers of the hints about what is right already
 */
export function showHints(progress, edit, needless) {
  const { id } = progress.current;
  const written = /** @type {HTMLTemplateElement} */ (byId(`hints-of-${id}`)).content;
  const numbers = [...written.children].map((_, at) => at + 1).filter((n) => !needless.includes(n));
  const hints = numbers.map((number) => written.children[number - 1].cloneNode(true));
  const lastWritten = hints.length;
  if (edit) hints.push(element("li", { innerHTML: edit }));
  let seen = numbers.filter((number) => number <= progress.hintsSeen(id)).length;
  const list = byId("hints-seen");
  const button = byId("hint");

  function offerTheNext() {
    button.hidden = seen === hints.length;
    const label = seen < lastWritten ? "Show hint" : "Show the edit itself, hint";
    button.textContent = `${label} ${seen + 1} of ${hints.length}`;
    const none = hints.length ? "That is the last hint." : `${id} has no hints.`;
    byId("hints-left").textContent = button.hidden ? none : "";
  }
  button.onclick = () => {
    list.append(hints[seen]);
    seen += 1;
    // A new edit has to be asked for again.
    if (seen <= lastWritten) progress.setHintsSeen(id, numbers[seen - 1]);
    offerTheNext();
    if (button.hidden) byId("hints").focus();
  };
  byId("hints-title").textContent = `Hints for ${id}`;
  list.replaceChildren(...hints.slice(0, seen));
  offerTheNext();
}
