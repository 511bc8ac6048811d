// Work that comes in and goes out: opening files, the file to hand in, and earlier versions.

import { byId, element, offerDownload } from "./dom.js";
import { say } from "./tasks.js";

/** @import { Page } from "./main.js" */
/** @import { Changes } from "./types.js" */

const MOST_MEGABYTES = 64;
const KEPT = "“More…”, above the editor, keeps what was there before.";

const drawer = /** @type {HTMLDialogElement} */ (byId("drawer"));

/**
 * @param {Page} page
 * @param {(changes: Changes) => void} replace
 */
export function handleFiles(page, replace) {
  const input = /** @type {HTMLInputElement} */ (byId("open"));
  input.onchange = () => {
    open(page, [...(input.files ?? [])], replace);
    input.value = ""; // so that the same file can be opened again
  };
  // Before CodeMirror sees it, which would paste the file into the one that is open.
  const onDrag = (/** @type {DragEvent} */ event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") open(page, [...event.dataTransfer.files], replace);
  };
  addEventListener("dragover", onDrag, true);
  addEventListener("drop", onDrag, true);
  byId("pack").onclick = () => pack(page);
  byId("more").onclick = () => openDrawer(page, replace);
}

/**
 * @param {Page} page
 * @param {File[]} files
 * @param {(changes: Changes) => void} replace
 */
function open({ tasks, work, showView }, files, replace) {
  if (!files.length) return;
  showView("verdict");
  tasks.act(async (ask, doing) => {
    doing("Opening…");
    if (files.reduce((sum, file) => sum + file.size, 0) > MOST_MEGABYTES * 2 ** 20) {
      return say(`Nothing was opened: that is more than ${MOST_MEGABYTES} MB. Open the .py files.`);
    }
    const given = await Promise.all(files.map(async (file) => [file.name, await base64(file)]));
    const { changes, said } = await ask("open", {
      work: work.texts,
      given: Object.fromEntries(given),
    });
    const replacesWork = Object.entries(work.texts).some(
      ([file, text]) => file in changes && ![work.stubs[file], changes[file]].includes(text),
    );
    if (Object.keys(changes).length) replace(changes);
    say([...said, replacesWork ? KEPT : ""].join(" "));
  });
}

/** @param {File} file @returns {Promise<string>} */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Is it a folder?`));
    reader.readAsDataURL(file);
  });
}

/** @param {Page} page */
function pack({ tasks, work, showView }) {
  showView("verdict");
  tasks.act(async (ask, doing) => {
    doing("Packing…");
    const { name, data, files, unanswered } = await ask("pack", { work: work.texts });
    offerDownload(
      name,
      Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)),
    );
    const packed = `${name} is in your downloads, with ${files.join(", ")}. ${unanswered}`.trim();
    say(packed);
    doing(`Checking ${name}, as it will be read…`);
    const { score } = await ask("score_of_pack", { data });
    say(`${packed} ${score}. Hand that file in, and download it again after any change.`);
  });
}

/**
 * @param {Page} page
 * @param {(changes: Changes) => void} replace
 */
async function openDrawer({ tasks, work, editor, progress }, replace) {
  const { file } = editor;
  const { id } = progress.current;
  /** @type {(button: HTMLElement, label: string, action: () => void) => HTMLElement} */
  const offer = (button, label, action) => {
    button.textContent = label;
    button.onclick = () => {
      drawer.close();
      action();
    };
    return button;
  };
  offer(byId("save-file"), `Save a copy of ${file}`, () => offerDownload(file, work.texts[file]));
  offer(byId("reset"), `Start ${id} again`, () =>
    tasks.act(async (ask) => {
      replace((await ask("reset", { work: work.texts, id })).changes);
      say(`${id} is a stub again. ${KEPT}`);
    }),
  );
  offer(byId("close-file"), `Close ${file}`, () => {
    // Files that this one had taken the place of come back as stubs.
    const absent = Object.entries(work.stubs).filter(([name]) => !(name in work.texts));
    replace({ [file]: null, ...Object.fromEntries(absent) });
    say(`${file} was closed. ${KEPT}`);
  }).hidden = file in work.stubs;
  byId("versions").replaceChildren();
  drawer.showModal();
  const versions = (await work.earlier().catch(() => [])).map((version) => {
    const when = version.time ? new Date(version.time).toLocaleString() : "as it was handed out";
    const title = `${version.file}, ${when}`;
    const restore = offer(element("button", { type: "button" }), "Go back to this", () => {
      replace({ [version.file]: version.text });
      editor.open(version.file);
      say(`This is ${title}. ${KEPT}`);
    });
    const text = element("pre", { tabIndex: 0 }, version.text ?? "");
    return element("details", {}, element("summary", {}, title), restore, text);
  });
  byId("versions").append(...(versions.length ? versions : ["There are none yet."]));
}
