// Where the functions are in a student's text, to move about in it. Grading does not rest on this.

/** @typedef {{ name: string, from: number, code: string }} Block a statement at the margin */

/** The one file that is not holds the written answers. @param {string} file */
export function isCode(file) {
  return file !== "answers.md";
}

/** Blank lines and comments at the margin belong to no function. @param {string} code */
function withoutTail(code) {
  const lines = code.split("\n");
  const last = lines.findLastIndex((line) => line.trim() && !line.startsWith("#"));
  return lines
    .slice(0, last + 1)
    .join("\n")
    .trimEnd();
}

/** @param {string} text @returns {Block[]} */
function blocksOf(text) {
  const statement = /^(?:(?:def|class) +(\w+)|(\w+)).*(?:\n(?!\w).*)*/gm;
  return [...text.matchAll(statement)].map((found) => ({
    name: found[1] ?? (/^\w+ *[:=]/.test(found[0]) ? found[2] : ""),
    from: found.index,
    code: withoutTail(found[0]),
  }));
}

/**
 * One that has been begun comes before a stub, as it does for the grader.
 * @param {string} name
 * @param {[file: string, text: string][]} files in the order of preference
 */
export function definitionOf(name, files) {
  const found = files.flatMap(([file, text]) =>
    blocksOf(text)
      .filter((block) => block.name === name)
      .reverse()
      .map((block) => ({ file, ...block, isStub: block.code.endsWith("NotImplementedError") })),
  );
  return found.find(({ isStub }) => !isStub) ?? found.at(0);
}

/**
 * The name of the function whose code the position is in, if any.
 * @param {string} text
 * @param {number} position
 */
export function functionAt(text, position) {
  const block = blocksOf(text).findLast(({ from }) => from <= position);
  return block && position <= block.from + block.code.length ? block.name : "";
}
