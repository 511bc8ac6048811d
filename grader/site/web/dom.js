// Small tools for the page.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

/**
 * Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[NoInfer<Tag>]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Only for HTML from the grader's templates, which escape all of a student's text.
 * @param {HTMLElement} holder
 * @param {string} html
 */
export function showHtml(holder, html) {
  holder.innerHTML = html;
  return gridwalkReplay.start(holder);
}

/**
 * Shows a replay that was asked for, and gives it the keys unless the student has gone on to type.
 * @param {HTMLElement} holder
 * @param {string} html
 */
export async function showReplay(holder, html) {
  await showHtml(holder, html);
  if (document.activeElement?.matches("[contenteditable], textarea, input, select")) return;
  /** @type {HTMLElement | null} */ (holder.querySelector(".replay"))?.focus({
    preventScroll: true,
  });
}

/**
 * @param {string} name
 * @param {BlobPart} contents
 */
export function offerDownload(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
}

/**
 * Makes a tab list work by mouse and by arrow keys.
 * @param {HTMLElement} list
 * @returns {(panel: string) => void} shows the panel with that id
 */
export function tabs(list) {
  const all = [...list.querySelectorAll("button")].filter((tab) => !tab.hidden);
  const panelOf = (/** @type {Element} */ tab) => tab.getAttribute("aria-controls") ?? "";

  /** @param {string} panel */
  function show(panel) {
    for (const tab of all) {
      const chosen = panelOf(tab) === panel;
      tab.setAttribute("aria-selected", `${chosen}`);
      tab.tabIndex = chosen ? 0 : -1;
      byId(panelOf(tab)).hidden = !chosen;
    }
  }
  all.forEach((tab, at) => {
    tab.onclick = () => show(panelOf(tab));
    tab.onkeydown = ({ key }) => {
      const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const next = move && all.at((at + move) % all.length);
      if (!next) return;
      next.focus();
      next.click();
    };
  });
  if (all.length) show(panelOf(all[0]));
  return show;
}
