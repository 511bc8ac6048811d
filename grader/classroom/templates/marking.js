// What the marker sees and does. Only the work in view is unpacked.

const ROWS_AROUND = 40; // of the list, on either side of the chosen one
const MOST_UNDONE = 20;
const $ = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const undoable = [];
let item;
let groups = []; // each is {title, members}
const at = { group: 0, member: -1 }; // member -1 is the group as a whole
let ofTheGroup; // its mark and whom that reaches, which must not shift while a mark is typed
let opened; // the last file

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const nameOf = (student) => ($("hide").checked ? `Student ${student.pseudonym}` : student.label);
const members = () => groups[at.group].members;
const isWholeGroup = () => at.member < 0 && members().length > 1;
const inView = () => members()[Math.max(at.member, 0)];

/** The mark in the panel, and the students whom a change to it reaches. */
function chosen() {
  if (isWholeGroup()) return ofTheGroup;
  return { mark: markOf(inView(), item) ?? BLANK, reached: [inView()] };
}

function regroup() {
  const [section, grouping] = [$("section").value, $("grouping").value];
  item = index.items.find(({ id }) => id === $("item").value);
  const students = index.students
    .filter((student) => !section || (student.section || "No section") === section)
    .sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  const byKey = new Map();
  for (const student of students) {
    const key = grouping === "none" ? student : factsOf(student, item)[grouping];
    if (!byKey.has(key)) byKey.set(key, { title: index.groups[key] ?? "", members: [] });
    byKey.get(key).members.push(student);
  }
  const passed = (group) => group.title === "passed";
  groups = [...byKey.values()];
  groups.sort((a, b) => passed(a) - passed(b) || b.members.length - a.members.length);
}

function go(group, member = -1) {
  at.group = Math.max(0, Math.min(group, groups.length - 1));
  at.member = members().length > 1 ? Math.max(-1, Math.min(member, members().length - 1)) : -1;
  const [section, grouping, hide] = [$("section").value, $("grouping").value, $("hide").checked];
  state.view = { section, item: item.id, grouping, hide, ...at };
  ofTheGroup = groupMark(members(), item);
  showFields();
  showComments();
  showState();
  showWork();
}

function nextUnmarked() {
  for (let step = 1; step <= groups.length; step += 1) {
    const number = (at.group + step) % groups.length;
    const theirs = groups[number].members;
    const member = theirs.findIndex((student) => !isDone(student, item));
    if (member < 0) continue;
    return go(number, groupMark(theirs, item).reached.includes(theirs[member]) ? -1 : member);
  }
  $("message").textContent = `Everyone here has a mark for ${item.id}.`;
}

function briefMark(student) {
  const mark = markOf(student, item);
  if (!mark || isBlank(mark)) return "";
  if (isStale(mark, student, item)) return "replaced";
  return `${pointsOf(mark, student, item) ?? "comment"}`;
}

function listRow({ group, member }) {
  const { title, members: theirs } = groups[group];
  const students = member < 0 ? theirs : [theirs[member]];
  const done = students.filter((student) => isDone(student, item)).length;
  const cause = item.kind === "exercise" && member < 0 && title ? `\n${title}` : "";
  const [name, mark, kind] =
    students.length > 1
      ? [title, `${done} of ${students.length}`, "group"]
      : [nameOf(students[0]) + cause, briefMark(students[0]), member < 0 ? "" : "member"];
  const complete = done === students.length;
  const properties = {
    className: `${kind} ${complete ? "done" : ""}`,
    ariaCurrent: `${group === at.group && member === at.member}`,
    onclick: () => go(group, member),
  };
  const tick = complete ? " \u2713" : "";
  return element("button", properties, element("bdi", {}, name), element("span", {}, mark + tick));
}

function showList() {
  const around = (count, middle, row) => {
    const from = Math.max(0, middle - ROWS_AROUND);
    const to = Math.min(count, middle + ROWS_AROUND);
    const more = (hidden, number, word) => {
      const onclick = () => go(row(number).group, row(number).member);
      return hidden ? [element("button", { onclick }, `${hidden} ${word}`)] : [];
    };
    const rows = Array.from({ length: to - from }, (_, number) => listRow(row(from + number)));
    return [...more(from, from - 1, "earlier"), ...rows, ...more(count - to, to, "more")];
  };
  const ofGroup = (member) => ({ group: at.group, member });
  $("list").replaceChildren(...around(groups.length, at.group, (group) => ({ group, member: -1 })));
  if (members().length > 1) {
    const heading = $("list").children[Math.min(at.group, ROWS_AROUND + 1)];
    heading.after(...around(members().length, Math.max(at.member, 0), ofGroup));
  }
  $("list").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
}

function showFields() {
  const { mark } = chosen();
  $("points").value = mark.start ?? "";
  $("points").setCustomValidity("");
  $("note").value = mark.note;
}

function showComments() {
  const { mark } = chosen();
  const ids = Object.keys(state.comments).filter((id) => state.comments[id].item === item.id);
  const rows = ids.map((id, number) => {
    const { text, points } = state.comments[id];
    const box = element("input", { type: "checkbox", checked: mark.comments.includes(id) });
    const words = element("textarea", { value: text, rows: 1, ariaLabel: "Its text" });
    const worth = element("input", { value: points, ariaLabel: "Its points" });
    box.onchange = () => toggle(id);
    words.oninput = () => changed(() => changeComment(id, { text: words.value }));
    worth.oninput = () => {
      const typed = numberIn(worth, -item.most);
      if (!Number.isNaN(typed)) changed(() => changeComment(id, { points: typed ?? 0 }));
    };
    const label = element("label", {}, box, `${number + 1}`);
    return element("div", { className: "reusable" }, label, words, worth);
  });
  $("comments").replaceChildren(...rows);
}

function warnings(mark) {
  if (isWholeGroup()) return [];
  const used = usedMark(inView(), item);
  const differs = used && used.start !== null && used.start !== pointsOf(mark, inView(), item);
  return [
    !isBlank(mark) && isStale(mark, inView(), item) &&
      "The work was replaced after it was marked. Change the mark, or press Enter to keep it.",
    mark.used && "The last run used this mark. If you change it, take it out of its file too.",
    differs && `The last run used a mark of ${used.start}.`,
    !isMine(mark) && `${mark.by} gave this mark. It goes into your file only if you change it.`,
  ].filter(Boolean);
}

function showState() {
  const { mark, reached } = chosen();
  const student = reached[0] ?? inView();
  const exceptions = members().length - reached.length;
  const points = pointsOf(mark, student, item);
  $("who").textContent = isWholeGroup() ? groups[at.group].title : nameOf(student);
  $("reach").textContent = isWholeGroup()
    ? `A mark here reaches ${counted(reached.length, "student")}, with ${counted(exceptions, "exception")}.`
    : "A mark here is for this student alone.";
  if (item.kind === "exercise") {
    const scores = [...new Set(reached.map((each) => factsOf(each, item).score))].join(" or ");
    if (scores) $("reach").textContent += ` It replaces a score of ${scores}.`;
  }
  $("warning").textContent = warnings(mark).join(" ");
  $("points").placeholder = startOf(mark, student, item) ?? "";
  $("sum").textContent = `${mark.comments.length && points !== null ? `gives ${points} ` : ""}of ${item.most}`;
  $("rejoin").hidden = at.member < 0 || !mark.own;
  const everyone = groups.flatMap((group) => group.members);
  const done = everyone.filter((each) => isDone(each, item)).length;
  Object.assign($("bar"), { max: everyone.length, value: done });
  $("progress").textContent = `${done} of ${everyone.length} marked for ${item.id}.`;
  $("saved").textContent = save()
    ? `Saved in this browser${state.exported ? "" : ", and not yet exported"}.`
    : "NOT SAVED: this browser's storage is full, blocked or unreadable. Export before you leave.";
  showList();
}

async function unpacked(student) {
  const bytes = Uint8Array.from(atob($(`pack-${student.pack}`).textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

function codeBlock({ path, cell, text, repairs }) {
  const lines = text.split("\n").map((source, row) => {
    const margin = element("span", { className: "margin" }, `${row + 1} `.padStart(7));
    const line = element("span", {}, margin, `${source}\n`);
    line.classList.toggle("here", Boolean(repairs[row + 1]?.includes(item.id)));
    line.classList.toggle("definition", source.startsWith(`def ${item.id}(`));
    return line;
  });
  const title = [$("hide").checked ? "Code" : path, cell].filter(Boolean).join(", ");
  return [element("h3", {}, title), element("pre", { className: "lines numbered" }, ...lines)];
}

function attachment({ name, link }, number) {
  const shown = $("hide").checked ? `file ${number + 1}${name.match(/\.\w+$/) ?? ""}` : name;
  const file = element("a", { href: link, target: "_blank", rel: "noopener" }, shown);
  return element("p", {}, "Handed in: ", file);
}

async function showWork() {
  const student = inView();
  const { code, beside, notes } = await unpacked(student);
  if (student !== inView()) return;
  // The kit made this HTML, and escaped every text in it.
  const theirs = Object.hasOwn(beside, item.id) ? beside[item.id] : "";
  $("beside").innerHTML = item.about + (item.kind === "question" ? "" : theirs);
  $("work").innerHTML = item.kind === "question" ? theirs : "";
  if (item.kind !== "question") $("work").append(...code.flatMap(codeBlock));
  $("work").prepend(...student.attachments.map(attachment));
  $("work").append(...notes.map((note) => element("p", { className: "look" }, note)));
  if (isWholeGroup()) {
    $("beside").prepend(element("p", { className: "soft" }, `Shown: ${nameOf(student)}`));
  }
  const target = $("work").querySelector(".here") ?? $("work").querySelector(".definition");
  const above = target?.matches(".here") ? $("work").clientHeight / 2 : 8;
  $("work").scrollTop = target ? target.offsetTop - above : 0;
}

/** Returns NaN, and says why, unless the field is empty or holds a number in range. */
function numberIn(field, least) {
  const typed = parseNumber(field.value);
  const fits = typed === null || (typed >= least && typed <= item.most);
  const problem = fits ? "" : `The points must be a number from ${least} to ${item.most}.`;
  field.setCustomValidity(problem);
  $("message").textContent = problem;
  return fits ? typed : NaN;
}

function changed(change) {
  const { marks, comments } = state;
  undoable.push(JSON.stringify({ marks, comments }));
  undoable.splice(0, undoable.length - MOST_UNDONE);
  change();
  showState();
}

function undo() {
  if (undoable.length) Object.assign(state, JSON.parse(undoable.pop()), { exported: false });
  go(at.group, at.member);
}

function edit(change) {
  const { mark, reached } = chosen();
  const content = { ...mark, ...change };
  // Only a member of a group can be an exception that has no mark.
  const own = !isWholeGroup() && (at.member >= 0 || !isBlank(content));
  if (isWholeGroup()) ofTheGroup.mark = content;
  changed(() => give(reached, item, content, own));
}

function toggle(id) {
  const { comments } = chosen().mark;
  edit({ comments: comments.includes(id) ? comments.filter((c) => c !== id) : [...comments, id] });
}

/** Gives the mark to those who lack it or whose work was replaced, and moves on. */
function finish() {
  if (!$("points").reportValidity()) return;
  const { mark, reached } = chosen();
  const lacking = reached.filter((student) => !isDone(student, item));
  if (lacking.length && !isBlank(mark)) changed(() => give(lacking, item, mark, !isWholeGroup()));
  if (at.member >= 0 && at.member < members().length - 1) go(at.group, at.member + 1);
  else go(at.group + 1);
  if (document.activeElement === $("points")) $("points").select();
}

function exportMarks() {
  if (!state.marker) {
    $("message").textContent = "Type your name first. It tells your file from the others.";
    return $("marker").focus();
  }
  const { text, count } = exportedFile();
  const download = `marks-${state.marker.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download }).click();
  $("message").textContent = `${download} has ${counted(count, "mark")}. Pass it to gridwalk grade with --marks.`;
  state.exported = true;
  showState();
}

function takeFile(overwrite) {
  let differing;
  changed(() => {
    differing = merge(opened, overwrite);
  });
  const marks = Object.values(opened.marks);
  const others = [...new Set(marks.filter((mark) => !isMine(mark)).map((mark) => mark.by))];
  const { unused } = opened;
  $("take").hidden = overwrite || !differing;
  $("message").textContent = [
    `The file has ${counted(marks.length, "mark")}.`,
    others.length && `Those by ${others.join(", ")} are exported only under that name.`,
    unused.length && `Rows that were not used (${unused.length}): ${unused.slice(0, 5).join("; ")}.`,
    !$("take").hidden && `Marks or comments that differ from those here, which were kept: ${differing}.`,
  ].filter(Boolean).join(" ");
  go(at.group, at.member);
}

async function openFile() {
  const [file] = $("file").files;
  if (!file) return;
  try {
    opened = readFile(new Uint8Array(await file.arrayBuffer()));
    takeFile(false);
  } catch (error) {
    $("message").textContent = `${file.name}: ${error.message}`;
  }
  $("file").value = "";
}

const KEYS = {
  j: () => go(at.group + 1),
  k: () => go(at.group - 1),
  l: () => go(at.group, at.member + 1),
  h: () => go(at.group, at.member - 1),
  n: nextUnmarked,
  i: () => $("item").focus(),
  s: () => $("section").focus(),
  p: () => $("points").select(),
  c: () => $("note").focus(),
  a: () => $("new-text").focus(),
  x: () => $("clear").click(),
  u: undo,
  e: exportMarks,
  Enter: finish,
};

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") return target.blur();
  let action = KEYS[key];
  if (/^[1-9]$/.test(key)) action = () => $("comments").querySelectorAll("label input")[key - 1]?.click();
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    const finishes = key === "Enter" && !event.shiftKey && target.matches("#points, #note");
    action = finishes ? finish : undefined;
  }
  if (!action || (key === "Enter" && target.matches("button, a, summary"))) return;
  event.preventDefault();
  action();
}

function listen() {
  document.onkeydown = onKey;
  for (const id of ["section", "item", "grouping", "hide"]) {
    $(id).onchange = () => {
      regroup();
      go(0);
    };
  }
  $("marker").oninput = () => {
    state.marker = $("marker").value.trim();
    showState();
  };
  $("points").oninput = () => {
    const start = numberIn($("points"), 0);
    // The 1 that was typed on the way to 17 must not stay as the mark.
    edit({ start: Number.isNaN(start) ? null : start });
  };
  $("note").oninput = () => edit({ note: $("note").value });
  $("next").onclick = finish;
  $("clear").onclick = () => {
    edit(BLANK);
    go(at.group, at.member);
  };
  $("rejoin").onclick = () => {
    changed(() => give([inView()], item, groupMark(members(), item).mark, false));
    go(at.group, at.member);
  };
  $("new-points").oninput = () => numberIn($("new-points"), -item.most);
  $("add").onsubmit = (event) => {
    event.preventDefault();
    toggle(addComment(item, $("new-text").value, parseNumber($("new-points").value) ?? 0));
    $("add").reset();
    document.activeElement.blur();
    showComments();
  };
  $("export").onclick = exportMarks;
  $("open").onclick = () => $("file").click();
  $("file").onchange = openFile;
  $("take").onclick = () => takeFile(true);
  // Another tab has saved. This one takes its marks, or its own next save would undo them.
  addEventListener("storage", (event) => {
    if (event.key !== STORAGE_KEY) return;
    load();
    undoable.length = 0;
    $("marker").value = state.marker;
    ofTheGroup = groupMark(members(), item);
    showFields();
    showComments();
    showList();
  });
}

function start() {
  if (index.leftOut) {
    const who = counted(index.leftOut, "student");
    $("message").textContent = `Not on this page: ${who} whose work could not be read. See the report.`;
  }
  if (!index.students.length) return document.querySelector("main").remove();
  load();
  const sections = new Set(index.students.map((student) => student.section || "No section"));
  $("section").append(new Option("All", ""), ...[...sections].sort().map((s) => new Option(s, s)));
  $("item").append(...index.items.map(({ id, most }) => new Option(`${id} (${most})`, id)));
  for (const id of ["section", "item", "grouping"]) {
    $(id).value = state.view[id] ?? "";
    if ($(id).selectedIndex < 0) $(id).selectedIndex = 0;
  }
  $("hide").checked = Boolean(state.view.hide);
  $("marker").value = state.marker;
  listen();
  regroup();
  go(state.view.group ?? 0, state.view.member);
}

start();
