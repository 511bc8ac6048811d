// The marks, what they add up to, and how the browser keeps them.
//
// A mark is {start, note, comments, own, work, by}. `start` is the points that were typed, or null.
// `comments` holds ids of reusable comments. `own` says that it was not given to a group. `by` names
// the marker whose file it came from, if it came from one.

const FORMAT = 1;
const index = JSON.parse(document.getElementById("index").textContent);
const STORAGE_KEY = `gridwalk marks ${index.id}`;
const BLANK = { start: null, note: "", comments: [] };
let state = { format: FORMAT, marker: "", exported: true, view: {}, comments: {}, marks: {} };
let unreadable = false;

index.items.forEach((item, number) => Object.assign(item, { number }));

function load() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? state;
    unreadable = stored.format !== FORMAT;
    if (!unreadable) state = stored;
  } catch {
    unreadable = true;
  }
}

/** Returns whether it worked. What cannot be read is never written over. */
function save() {
  try {
    if (!unreadable) localStorage.setItem(STORAGE_KEY, JSON.stringify(state));
    return !unreadable;
  } catch {
    return false;
  }
}

const keyOf = (student, item) => `${item.id}\n${student.id}`;
const rounded = (points) => Math.round(points * 100) / 100;
const isBlank = (mark) => mark.start === null && !mark.note && !mark.comments.length;
const isMine = (mark) => !mark.by || mark.by.toLowerCase() === state.marker.toLowerCase();
const isStale = (mark, student, item) => mark.work !== factsOf(student, item).work;
const contentOf = ({ start, note, comments }) => ({ start, note, comments });
const signature = (mark) => JSON.stringify(contentOf(mark));

/** Returns null for an empty text, and NaN for one that is no number. */
function parseNumber(text) {
  const typed = text.trim().replace(",", ".").replace("\u2212", "-");
  if (!typed) return null;
  return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(typed) ? rounded(Number(typed)) : NaN;
}

function factsOf(student, item) {
  const [work, cause, repair, score] = student.items[item.number];
  return { work, cause, repair, score };
}

function usedMark(student, item) {
  if (!Object.hasOwn(student.used, item.id)) return undefined;
  const [start, note, work] = student.used[item.id];
  return { start, note, comments: [], own: true, work, used: true };
}

const markOf = (student, item) => state.marks[keyOf(student, item)] ?? usedMark(student, item);

/** The points to which those of the reusable comments are added. */
function startOf(mark, student, item, comments = state.comments) {
  if (mark.start !== null) return mark.start;
  const changes = mark.comments.map((id) => comments[id].points);
  if (item.kind === "exercise") return changes.some(Boolean) ? factsOf(student, item).score : null;
  if (!changes.length) return null;
  return changes.some((points) => points > 0) ? 0 : item.most;
}

function pointsOf(mark, student, item, comments = state.comments) {
  const start = startOf(mark, student, item, comments);
  if (start === null) return null;
  const sum = mark.comments.reduce((total, id) => total + comments[id].points, start);
  return rounded(Math.min(Math.max(sum, 0), item.most));
}

function commentOf(mark, comments = state.comments) {
  const texts = [...mark.comments.map((id) => comments[id].text), mark.note];
  return texts.map((text) => text.trim()).filter(Boolean).join("\n");
}

function isDone(student, item) {
  const mark = markOf(student, item);
  if (!mark || isBlank(mark) || isStale(mark, student, item)) return false;
  return item.kind === "exercise" || pointsOf(mark, student, item) !== null;
}

/** A group's mark is the one that most of it was given as a group. Any other is an exception. */
function groupMark(members, item) {
  const counts = new Map();
  let mark = BLANK;
  let most = 0;
  for (const student of members) {
    const theirs = markOf(student, item);
    if (!theirs || theirs.own || isStale(theirs, student, item)) continue;
    const count = (counts.get(signature(theirs)) ?? 0) + 1;
    counts.set(signature(theirs), count);
    if (count > most) [mark, most] = [theirs, count];
  }
  const reached = members.filter((student) => {
    const theirs = markOf(student, item);
    if (!theirs) return true;
    if (theirs.own) return false;
    return isStale(theirs, student, item) || signature(theirs) === signature(mark);
  });
  return { mark, reached };
}

function give(students, item, content, own) {
  for (const student of students) {
    const key = keyOf(student, item);
    if (isBlank(content) && !own) delete state.marks[key];
    else state.marks[key] = { ...contentOf(content), own, work: factsOf(student, item).work };
  }
  state.exported = false;
}

function addComment(item, text, points) {
  const id = `c${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
  state.comments[id] = { item: item.id, text, points };
  return id;
}

/** Whoever changes a comment has marked all who got it, so those marks become theirs. */
function changeComment(id, change) {
  Object.assign(state.comments[id], change);
  for (const mark of Object.values(state.marks)) if (mark.comments.includes(id)) delete mark.by;
  state.exported = false;
}
