// The hints, one at a time. The last is the proven edit, where there is one and the course allows.

import { byId, element } from "./dom.js";

/** @import { Progress } from "./progress.js" */

/**
 * @param {Progress} progress
 * @param {string} edit as HTML, or empty
 */
export function showHints(progress, edit) {
  const { id } = progress.current;
  const written = /** @type {HTMLTemplateElement} */ (byId(`hints-of-${id}`)).content;
  const hints = [...written.children].map((hint) => hint.cloneNode(true));
  const lastWritten = hints.length;
  if (edit) hints.push(element("li", { innerHTML: edit }));
  let seen = Math.min(progress.hintsSeen(id), lastWritten);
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
    progress.setHintsSeen(id, Math.min(seen, lastWritten));
    offerTheNext();
    if (button.hidden) byId("hints").focus();
  };
  byId("hints-title").textContent = `Hints for ${id}`;
  list.replaceChildren(...hints.slice(0, seen));
  offerTheNext();
}
