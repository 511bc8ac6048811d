// "Erase my work from this computer", for a machine that others use.

import { byId } from "./dom.js";
import { copyButtons, downloadPack } from "./files.js";
import { NAME } from "./storage.js";
import { say } from "./tasks.js";

/** @import { Page } from "./main.js" */
/** @import { Storage } from "./storage.js" */

const JUST_ERASED = `${NAME} erased`;

/** Loads the page again, so that none of the work stays in its memory to be saved later. */
export function startAfresh() {
  document.body.inert = true;
  try {
    sessionStorage.setItem(JUST_ERASED, "yes");
  } finally {
    // Not `reload`, after which Firefox fills the fields in again.
    location.replace(location.pathname + location.search);
  }
}

/**
 * @param {Page} page
 * @param {Storage} storage
 */
export function handleErasing({ tasks, work }, storage) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("erasing"));
  const confirm = /** @type {HTMLButtonElement} */ (byId("erase-now"));
  /** @param {(Node | string)[]} parts */
  const tell = (...parts) => byId("erase-status").replaceChildren(...parts);

  byId("erase").onclick = async () => {
    /** @type {HTMLDialogElement} */ (byId("drawer")).close();
    tell();
    byId("other-lessons").hidden = !(await storage.ofOtherLessons().catch(() => [])).length;
    dialog.showModal();
  };
  byId("erase-download").onclick = () => {
    confirm.disabled = true; // erasing would cut the download short
    tell("Packing…");
    tasks.act(async (ask) => {
      try {
        const { said, leftOut } = await downloadPack(work, ask);
        tell(said, copyButtons(work, leftOut));
      } catch {
        const files = Object.keys(work.texts);
        tell("The zip could not be made. Save each file instead.", copyButtons(work, files));
      } finally {
        confirm.disabled = false;
      }
    });
  };
  confirm.onclick = () =>
    storage
      .erase(() => tell("Your work is not erased yet. Close this site's other tabs."))
      .then(startAfresh, ({ name }) =>
        tell(`The browser refused (${name}). Clear this site's data in the browser's settings.`),
      );

  try {
    if (sessionStorage.getItem(JUST_ERASED)) {
      say("Your work was erased from this browser. Remember to delete your downloads too.");
    }
    sessionStorage.removeItem(JUST_ERASED);
  } catch {
    // A browser that stores nothing refuses this too.
  }
}
