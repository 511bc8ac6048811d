// The marks file. `gridwalk grade` reads its first five columns. `details` lets this page restore
// groups and reusable comments, each of which also has a row without a student.

const COLUMNS = ["student", "item", "points", "comment", "work", "marker", "details"];

function csvCell(value) {
  const text = String(value ?? "").trim();
  const inert = /^[=+\-@]/.test(text) ? `'${text}` : text; // or a spreadsheet would run it
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Only this marker's marks go in, so that the file cannot contradict a colleague's later one. */
function exportedFile() {
  const rows = [];
  for (const item of index.items) {
    for (const student of index.students) {
      const mark = state.marks[keyOf(student, item)];
      if (!mark || !isMine(mark)) continue;
      const details = JSON.stringify({ format: FORMAT, ...contentOf(mark), own: mark.own });
      const given = [pointsOf(mark, student, item), commentOf(mark)];
      rows.push([student.id, item.id, ...given, mark.work, state.marker, details]);
    }
  }
  const count = rows.filter((row) => row[2] !== null || row[3]).length;
  for (const [id, { item, text, points }] of Object.entries(state.comments)) {
    const details = JSON.stringify({ format: FORMAT, id, text, points });
    rows.push(["", item, "", "", "", state.marker, details]);
  }
  const lines = [COLUMNS, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`);
  return { text: `\ufeff${lines.join("")}`, count };
}

function decoded(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

function csvRows(text, separator) {
  const cells = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|([^${separator}\\n]*))(${separator}|\\n)`, "gy");
  const rows = [[]];
  for (const [, quoted, bare, end] of `${text.replace(/\r\n?/g, "\n")}\n`.matchAll(cells)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).trim().replace(/^'(?=[=+\-@])/, ""));
    if (end === "\n") rows.push([]);
  }
  return rows;
}

function csvRecords(text) {
  const column = (cell) =>
    cell.toLowerCase().replace(/^(student[ _]?)?id$/, "student").replace(/^comments$/, "comment");
  for (const separator of [",", ";", "\t"]) {
    const rows = csvRows(text, separator);
    const isHeader = (row) => COLUMNS.slice(0, 3).every((name) => row.map(column).includes(name));
    const top = rows.findIndex(isHeader);
    if (top < 0) continue;
    const header = rows[top].map(column);
    const cell = (row, name) => [name, row[header.indexOf(name)] ?? ""];
    return rows.slice(top + 1).map((row) => Object.fromEntries(COLUMNS.map((n) => cell(row, n))));
  }
  throw new Error("The file needs a header row with these columns: student, item, points.");
}

function detailsOf(record) {
  try {
    const details = JSON.parse(record.details);
    return details.format === FORMAT ? details : {};
  } catch {
    return {};
  }
}

/** Where the cells were changed in a spreadsheet, they count and the details do not. */
function markIn(record, student, item, comments) {
  const [typed, outOf = `${item.most}`] = record.points.split("/");
  const points = parseNumber(typed);
  if (!(points >= 0 && points <= item.most) || parseNumber(outOf) !== item.most) return undefined;
  const origin = { work: record.work || factsOf(student, item).work, by: record.marker };
  const details = detailsOf(record);
  const fits =
    (details.start === null || Number.isFinite(details.start)) &&
    typeof details.note === "string" &&
    Array.isArray(details.comments) &&
    details.comments.every((id) => Object.hasOwn(comments, id)) &&
    pointsOf(details, student, item, comments) === points &&
    commentOf(details, comments) === record.comment;
  if (fits) return { ...contentOf(details), own: Boolean(details.own), ...origin };
  return { start: points, note: record.comment, comments: [], own: true, ...origin };
}

/** Returns a file's comments and marks, and the rows that could not be used. */
function readFile(bytes) {
  const records = csvRecords(decoded(bytes));
  const file = { comments: {}, marks: {}, unused: [] };
  for (const record of records) {
    const { id, text, points } = detailsOf(record);
    if (/^c[a-z0-9]{1,13}$/.test(id) && typeof text === "string" && Number.isFinite(points)) {
      file.comments[id] = { item: record.item, text, points };
    }
  }
  const students = new Map([
    ...index.students.flatMap((student) => student.aliases.map((alias) => [alias, student])),
    ...index.students.map((student) => [student.id, student]),
  ]);
  for (const record of records) {
    if (!record.points && !record.comment && !(record.student && record.details)) continue;
    const student = students.get(record.student);
    const item = index.items.find(({ id }) => id.toLowerCase() === record.item.toLowerCase());
    const mark = student && item && markIn(record, student, item, file.comments);
    const twin = mark && file.marks[keyOf(student, item)];
    if (mark && (!twin || signature(twin) === signature(mark))) {
      file.marks[keyOf(student, item)] = mark;
      continue;
    }
    let why = twin ? "a second, different mark" : "points out of range";
    if (!student || !item) why = student ? "unknown item" : "unknown id";
    file.unused.push(`${record.student} ${record.item} (${why})`);
  }
  return file;
}

/** Returns how many of the file's marks and comments differ from those that were here. */
function merge(file, overwrite) {
  let differing = 0;
  for (const [part, describe] of [["comments", JSON.stringify], ["marks", signature]]) {
    for (const [key, theirs] of Object.entries(file[part])) {
      const here = state[part][key];
      const differs = here && describe(here) !== describe(theirs);
      if (differs) differing += 1;
      if (!here || (differs && overwrite)) state[part][key] = theirs;
    }
  }
  return differing;
}
