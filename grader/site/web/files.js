// Work that comes in and goes out: opening files, the file to hand in, and earlier versions.

import { byId, element, offerDownload } from "./dom.js";
import { closing, goingBack } from "./history.js";
import { say } from "./tasks.js";

/** @import { Page } from "./main.js" */
/** @import { Ask, Changes } from "./types.js" */
/** @import { Work } from "./work.js" */

const MOST_MEGABYTES = 64;
const KEPT = "“More…”, above the editor, keeps what was there before.";

const list = new Intl.ListFormat("en-GB");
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
    say([...said, replacesWork ? KEPT : ""].join(" "));
    if (!Object.keys(changes).length) return;
    const before = Object.keys(changes).map((file) => [file, work.texts[file] ?? null]);
    replace(changes);
    const onclick = () => {
      replace(Object.fromEntries(before));
      say("Your files are as they were before you opened that.");
    };
    byId("message").append(actions(element("button", { type: "button", onclick }, "Undo")));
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

/** @param {HTMLElement[]} buttons */
function actions(...buttons) {
  return buttons.length ? element("span", { className: "actions" }, ...buttons) : "";
}

/**
 * @param {Work} work
 * @param {string[]} files
 */
export function copyButtons({ texts }, files) {
  const button = (/** @type {string} */ file) => {
    const onclick = () => offerDownload(file, texts[file]);
    return element("button", { type: "button", onclick }, `Save a copy of ${file}`);
  };
  return actions(...files.map(button));
}

/**
 * @param {Work} work
 * @param {Ask} ask
 */
export async function downloadPack({ texts }, ask) {
  const { name, data, files, unanswered } = await ask("pack", { work: texts });
  offerDownload(
    name,
    Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0)),
  );
  const leftOut = Object.keys(texts).filter((file) => !files.includes(file));
  const sentences = [
    `${name} is in your downloads, with ${list.format(files)}.`,
    leftOut.length && `It leaves out ${list.format(leftOut)}, which your exercises do not use.`,
    unanswered,
  ];
  return { name, data, leftOut, said: sentences.filter(Boolean).join(" ") };
}

/** @param {Page} page */
function pack({ tasks, work, showView }) {
  showView("verdict");
  tasks.act(async (ask, doing) => {
    doing("Packing…");
    const { name, data, leftOut, said } = await downloadPack(work, ask);
    const copies = copyButtons(work, leftOut);
    say(said);
    byId("message").append(copies);
    doing(`Checking ${name}, as it will be read…`);
    const { score } = await ask("score_of_pack", { data });
    say(`${said} ${score}. Hand that file in, and download it again after any change.`);
    byId("message").append(copies);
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
  /** @type {(changes: Changes, chosen: string, said: string) => void} */
  const change = (changes, chosen, said) => {
    const others = Object.keys(changes).filter((name) => name !== chosen);
    const effects = others.map((name) =>
      changes[name] === null
        ? `${name} was closed, since you opened it later and it has the same exercises.`
        : `${name} is back.`,
    );
    replace(changes);
    editor.open(chosen);
    say([said, ...effects, KEPT].join(" "));
  };
  byId("close-file").hidden = true;
  byId("versions").replaceChildren();
  drawer.showModal(); // first, so that a copy can be saved even if the storage never answers
  const stored = await work.storage.versions().catch(() => []);
  const history = () => ({ texts: work.texts, stubs: work.stubs, versions: stored });
  offer(byId("close-file"), `Close ${file}`, () =>
    change(closing([file], history()), file, `${file} was closed.`),
  ).hidden = closing([file], history())[file] !== null;
  const versions = work.earlier(stored).map((version) => {
    const when = version.time ? new Date(version.time).toLocaleString() : "as it was handed out";
    const title = `${version.file}, ${when}`;
    const restore = offer(element("button", { type: "button" }), "Go back to this", () =>
      change(goingBack(version, history()), version.file, `This is ${title}.`),
    );
    const text = element("pre", { tabIndex: 0 }, version.text ?? "");
    return element("details", {}, element("summary", {}, title), restore, text);
  });
  byId("versions").replaceChildren(...(versions.length ? versions : ["There are none yet."]));
}
