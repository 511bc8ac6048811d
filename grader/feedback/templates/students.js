// Search, filters and sorting for the report's table. Without this, it simply lists everyone.
(() => {
  const AT_FIRST = 50; // rows: laying out thousands at each key would be slow
  const form = document.querySelector("#find"), table = document.querySelector("#everyone");
  const count = document.querySelector("#count"), more = document.querySelector("#more");
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  const students = Array.from(table.tBodies[0].rows, (row, number) => {
    const texts = Array.from(row.cells, (cell) => cell.textContent.trim());
    const name = plain(`${texts[0]} ${row.dataset.also ?? ""}`);
    return { row, number, texts, name, words: `${name} ${plain(texts.join(" "))}` };
  });

  function show(most = AT_FIRST) {
    const words = plain(form.elements.search.value).split(/[\s,]+/);
    const groups = Array.from(form.querySelectorAll("select"), (menu) => menu.selectedOptions[0].dataset.rows)
      .filter((rows) => rows !== undefined).map((rows) => new Set(JSON.parse(rows)));
    const listed = students.filter((student) => groups.every((group) => group.has(student.number)));
    const having = (text) => listed.filter((student) => words.every((word) => student[text].includes(word)));
    const named = having("name");
    const found = named.length ? named : having("words"); // or "ed" would find every "Not passed"
    table.tBodies[0].replaceChildren(...found.slice(0, most).map((student) => student.row));
    more.hidden = found.length <= most;
    more.textContent = `Show all ${found.length}`;
    count.textContent = `${found.length} of ${students.length} students${more.hidden ? "" : `, the first ${most} shown`}`;
  }

  function sortBy(heading) {
    const ascending = heading.ariaSort !== "ascending", column = heading.cellIndex;
    const number = (text) => (Number.isNaN(parseFloat(text)) ? -1 : parseFloat(text)); // no grade
    const compare = heading.matches(".number") ? (a, b) => number(a) - number(b) : byText;
    students.sort((a, b) => compare(a.texts[column], b.texts[column]) * (ascending ? 1 : -1));
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = ascending ? "ascending" : "descending";
    show();
  }

  for (const heading of table.querySelectorAll("th.sorts")) {
    const button = Object.assign(document.createElement("button"), { textContent: heading.textContent });
    button.onclick = () => sortBy(heading);
    heading.replaceChildren(button);
  }
  form.oninput = () => show();
  form.onsubmit = (event) => event.preventDefault();
  form.onreset = () => setTimeout(show);
  more.onclick = () => {
    show(Infinity);
    table.tBodies[0].rows[AT_FIRST].querySelector("a").focus();
  };
  // After Back, the browser fills the form in again.
  addEventListener("pageshow", () => setTimeout(show));
  form.hidden = false;
  show();
})();
