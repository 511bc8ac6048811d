// The drawing board: a maze to draw, or a board on which to pick the knight's first square.

// The site puts this file beside its own scripts, if the course needs it.
import { element } from "./dom.js";

/** @import { Board } from "./types.js" */
/** @typedef {[number, number]} Cell */
/** @typedef {{ maze?: string[], costs?: string, board?: Cell, start?: Cell, order?: string }} Sketch */

const LONGEST_SIDE = 20;
/** @type {Record<string, string>} */
const MEANINGS = { "#": "wall", ".": "open", S: "start", T: "target" };
/** @type {Record<string, Cell>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * @param {Sketch} sketch
 * @param {() => void} onChange
 * @returns {Board}
 */
export function drawingBoard(sketch, onChange) {
  const { squares, ...board } = sketch.maze
    ? mazeBoard(sketch.maze, sketch.costs)
    : knightsBoard(sketch.board ?? [5, 5], sketch.start ?? [0, 0], sketch.order ?? "");
  squares.onChange = board.node.onchange = onChange;
  return board;
}

/**
 * @param {string[]} rows
 * @param {string} costs the digits that can be painted
 */
function mazeBoard(rows, costs = "") {
  const tool = choice("Draw", { "#": "Walls", ...(costs && { cost: "Cost" }), S: "Start", T: "Target" });
  const digits = [...costs].map((digit) => element("option", { selected: true }, digit));
  const cost = element("select", { ariaLabel: "The cost to paint" }, ...digits);
  cost.onchange = () => tool.choose("cost");
  if (costs) tool.node.querySelector("[value=cost]")?.parentElement?.after(cost);
  const squares = new Squares(rows, (mark) => {
    const brush = tool.value() === "cost" ? cost.value : tool.value();
    return mark === brush && !"ST".includes(brush) ? "." : brush;
  });
  const help = "Click or drag to draw, or use the arrow keys and Space.";
  const read = () => ({ maze: squares.rows() });
  return { squares, node: assemble(squares, tool.node, help), read };
}

/** @param {Cell} size @param {Cell} start @param {string} chosenOrder */
function knightsBoard([rows, columns], start, chosenOrder) {
  const order = choice("Order", { natural: "Natural", warnsdorff: "Warnsdorff" });
  order.choose(chosenOrder);
  const squares = new Squares(Array(rows).fill(".".repeat(columns)), () => "S");
  squares.put(start, "S");
  squares.node.classList.add("chequered");
  return {
    squares,
    node: assemble(squares, order.node, "Pick the knight's first square."),
    read: () => ({ board: squares.size, start: squares.find("S"), order: order.value() }),
  };
}

/**
 * @param {Squares} squares
 * @param {HTMLElement} options
 * @param {string} help
 */
function assemble(squares, options, help) {
  const sides = ["Rows", "Columns"].map((label, axis) => {
    const input = element("input", { type: "number", min: "2", max: `${LONGEST_SIDE}` });
    input.valueAsNumber = squares.size[axis];
    input.onchange = () => {
      const size = squares.size;
      const typed = input.value ? Math.round(input.valueAsNumber) : size[axis];
      size[axis] = Math.min(Math.max(typed, 2), LONGEST_SIDE);
      input.valueAsNumber = size[axis];
      squares.resize(size);
    };
    return element("label", {}, `${label} `, input);
  });
  const settings = element("div", { className: "settings" }, options, ...sides);
  return element("div", {}, settings, element("p", { className: "soft" }, help), squares.node);
}

/**
 * @param {string} name
 * @param {Record<string, string>} labels by value
 */
export function choice(name, labels) {
  const group = `${name} ${Math.random()}`; // a page may have several such choices
  const inputs = Object.keys(labels).map((value, at) =>
    element("input", { type: "radio", name: group, value, checked: at === 0 }),
  );
  const labelled = inputs.map((input) => element("label", {}, input, labels[input.value]));
  return {
    node: element("fieldset", {}, element("legend", { className: "said" }, name), ...labelled),
    value: () => inputs.find((input) => input.checked)?.value ?? "",
    choose: (/** @type {string} */ value) => inputs.find((input) => input.value === value)?.click(),
  };
}

/** A grid of marks, in which S and T can be dragged and are never drawn over. */
export class Squares {
  node = element("div", { className: "squares" });
  /** @type {HTMLButtonElement[][]} */
  #buttons = [];
  /** What S and T stand on, so that a drag leaves no trail. @type {Record<string, string>} */
  #under = {};
  /** Marks that a smaller size has cut off, by cell, for when it grows again. @type {Map<string, string>} */
  #cutOff = new Map();
  onChange = () => {};

  /**
   * @param {string[]} rows
   * @param {(mark: string) => string} brushFor what a stroke that begins on this mark draws
   */
  constructor(rows, brushFor) {
    this.marks = rows.map((row) => [...row]);
    this.brushFor = brushFor;
    this.node.setAttribute("role", "group");
    this.node.setAttribute("aria-label", "Drawing board");
    this.#build();
  }

  /** @returns {Cell} */
  get size() {
    return [this.marks.length, this.marks[0].length];
  }

  rows() {
    return this.marks.map((row) => row.join(""));
  }

  /** @param {string} mark @returns {Cell | undefined} */
  find(mark) {
    const row = this.marks.findIndex((marks) => marks.includes(mark));
    return row < 0 ? undefined : [row, this.marks[row].indexOf(mark)];
  }

  /**
   * @param {Cell} cell
   * @param {string} mark
   */
  put([row, column], mark) {
    const covered = this.marks[row][column];
    if ("ST".includes(covered) || covered === mark) return;
    const before = "ST".includes(mark) && this.find(mark);
    if (before) this.#set(before, this.#under[mark] ?? ".");
    this.#under[mark] = covered;
    this.#set([row, column], mark);
    this.onChange();
  }

  /** @param {string[]} rows of the same size */
  show(rows) {
    if (`${rows}` === `${this.rows()}`) return;
    this.#under = {};
    for (const [row, marks] of rows.entries()) {
      for (const [column, mark] of [...marks].entries()) this.#set([row, column], mark);
    }
  }

  /** @param {Cell} size */
  resize([rows, columns]) {
    const ends = ["S", "T"].filter((mark) => this.find(mark));
    for (const [row, marks] of this.marks.entries()) {
      for (const [column, mark] of marks.entries()) {
        this.#cutOff.set(`${[row, column]}`, ends.includes(mark) ? (this.#under[mark] ?? ".") : mark);
      }
    }
    const markAt = (/** @type {number} */ row, /** @type {number} */ column) =>
      this.marks[row]?.[column] ?? this.#cutOff.get(`${[row, column]}`) ?? ".";
    this.marks = Array.from({ length: rows }, (_, row) =>
      Array.from({ length: columns }, (_, column) => markAt(row, column)),
    );
    this.#build();
    for (const mark of ends) {
      // The far corner may hold the other end.
      for (const back of [1, 2]) if (!this.find(mark)) this.put([rows - 1, columns - back], mark);
    }
  }

  #build() {
    let brush = "";
    let isFinger = false;
    this.#buttons = this.marks.map((marks, row) =>
      marks.map((_, column) => {
        const button = element("button", { type: "button", tabIndex: row || column ? -1 : 0 });
        const begin = () => {
          const mark = this.marks[row][column];
          brush = "ST".includes(mark) ? mark : this.brushFor(mark);
          this.put([row, column], brush);
        };
        button.dataset.shade = `${(row + column) % 2}`;
        button.onpointerdown = (event) => {
          // A finger may only mean to scroll, unless it is on S or T.
          isFinger = event.pointerType === "touch" && !"ST".includes(this.marks[row][column]);
          if (isFinger) return;
          button.releasePointerCapture(event.pointerId);
          begin();
        };
        button.onpointerenter = ({ buttons }) => buttons && brush && this.put([row, column], brush);
        button.onclick = ({ detail }) => {
          if (isFinger || detail === 0) begin(); // 0: by keyboard
          brush = "";
        };
        button.onkeydown = (event) => this.#move(event, [row, column]);
        return button;
      }),
    );
    this.node.onpointerleave = () => {
      brush = "";
    };
    this.node.style.setProperty("--columns", `${this.size[1]}`);
    this.node.replaceChildren(...this.#buttons.flat());
    for (const [row, marks] of this.marks.entries()) {
      for (const [column, mark] of marks.entries()) this.#set([row, column], mark);
    }
  }

  /**
   * @param {Cell} cell
   * @param {string} mark
   */
  #set([row, column], mark) {
    const button = this.#buttons[row][column];
    this.marks[row][column] = button.dataset.mark = mark;
    button.style.setProperty("--digit", `${Number(mark) || 1}`);
    button.textContent = "#.".includes(mark) ? "" : mark;
    const meaning = MEANINGS[mark] ?? (/[1-9]/.test(mark) ? `costs ${mark}` : "open");
    button.setAttribute("aria-label", `(${row}, ${column}): ${meaning}`);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Cell} from
   */
  #move(event, [row, column]) {
    const [down, right] = ARROWS[event.key] ?? [];
    const next = this.#buttons[row + down]?.[column + right];
    if (!next) return;
    event.preventDefault();
    for (const button of this.#buttons.flat()) button.tabIndex = button === next ? 0 : -1;
    next.focus();
  }
}
