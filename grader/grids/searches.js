// The searches that a lesson's diagrams play. Each gives the steps of a film, and how it ended.
// A step also has its `visit`, whose parents are the route by which the search came there.

const SIDES = [[-1, 0], [1, 0], [0, -1], [0, 1]];
const KNIGHT = [[1, 2], [2, 1], [-1, 2], [-2, 1], [1, -2], [2, -1], [-1, -2], [-2, -1]];
const MOST_STEPS = 200_000;
const MOST_LISTED = 6;

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const tenths = (number) => Math.round(number * 10) / 10;

/** Returns the cells, each with those that one move leads to. */
function graph(rows, moves) {
  const cells = rows.map((marks, row) => [...marks].map((mark, column) =>
    ({ mark, place: [row, column], name: `(${row}, ${column})`, cost: Number(mark) || 1 })));
  for (const cell of cells.flat()) {
    const [row, column] = cell.place;
    cell.next = moves.map(([down, right]) => cells[row + down]?.[column + right]).filter((to) => to && to.mark !== "#");
  }
  const marked = (mark) => cells.flat().find((cell) => cell.mark === mark);
  return { start: marked("S"), target: marked("T"), size: cells.flat().length };
}

function listed(items, words) {
  const more = items.length > MOST_LISTED ? ` and ${items.length - MOST_LISTED} more` : "";
  return items.slice(0, MOST_LISTED).map(words).join(", ") + more || "empty";
}

function waves({ rows }) {
  const { start, target } = graph(rows, SIDES);
  const distances = new Map([[start, 0]]), steps = [];
  for (let wave = [start]; wave.length; ) {
    const moves = steps.length;
    steps.push({
      marks: [[-1, -1], ...wave.map((cell) => [...cell.place, `${moves}`, "marked"])], // none is boxed
      caption: `${counted(wave.length, "cell")} at ${counted(moves, "move")}: ${listed(wave, (cell) => cell.name)}`,
    });
    wave = [...new Set(wave.flatMap((cell) => cell.next))].filter((cell) => !distances.has(cell));
    for (const cell of wave) distances.set(cell, moves + 1);
  }
  const reach = distances.has(target) ? ` T is ${counted(distances.get(target), "move")} away.` : " None reaches T.";
  return { steps, outcome: `${counted(steps.length, "wave")}.${target ? reach : ""}` };
}

/** Opens one waiting cell after another. They wait in the order of `rank`, or else as they came. */
function frontierSearch({ rows, ties, weight }, { holder, rank, label = rank, says, isStack, improves }) {
  const { start, target } = graph(rows, SIDES);
  const estimate = ({ place }) => tenths(weight * (Math.abs(place[0] - target.place[0]) + Math.abs(place[1] - target.place[1])));
  const best = new Map(), opened = new Set(), steps = [];
  let waiting = [], age = 0;

  function reach(cell, parent) {
    const g = parent ? parent.g + cell.cost : 0, known = best.get(cell);
    if (opened.has(cell) || (known && !(improves && g < known.g))) return [];
    const visit = { cell, parent, g, h: estimate(cell), moves: parent ? parent.moves + 1 : 0, age: age++ };
    best.set(cell, visit);
    waiting = [...waiting.filter((each) => each !== known), visit];
    return [[...cell.place, `${label(visit)}`, "waiting"]];
  }
  const newestFirst = isStack || (rank && ties === "newest");
  const order = (a, b) =>
    (rank && (rank(a) - rank(b) || (ties === "nearest" && a.h - b.h))) || (newestFirst ? b.age - a.age : a.age - b.age);

  reach(start, null);
  while (waiting.length && !opened.has(target)) {
    const visit = waiting.shift(), { cell } = visit;
    opened.add(cell);
    const reached = cell === target ? [] : cell.next.flatMap((next) => reach(next, visit));
    waiting.sort(order);
    const left = listed(waiting, (each) => (rank ? `${each.cell.name}: ${rank(each)}` : each.cell.name));
    const marks = [[...cell.place, `${label(visit)}`, "marked"], ...reached];
    steps.push({ visit, marks, caption: `open ${cell.name}, ${says(visit)}. ${holder}: ${left}` });
  }
  const found = best.get(target), hasCosts = rank || /\d/.test(rows.join(""));
  const ending = found
    ? `The route has ${counted(found.moves + 1, "cell")}${hasCosts ? ` and costs ${found.g}` : ""}.`
    : "There is no route.";
  return { steps, outcome: `${counted(steps.length, "step")}. ${ending}` };
}

/** Tries every path that does not cross itself, until `arrive` says "stop". "back" ends one path. */
function backtrack(start, { arrive, order = (cells) => cells }) {
  const steps = [], onPath = new Set();
  let undo = 0, isCut = false;

  function extend(cell, parent) {
    isCut = steps.length === MOST_STEPS;
    if (isCut) return true;
    onPath.add(cell);
    const visit = { cell, parent }, verdict = arrive(cell, onPath.size);
    const caption = `${undo ? `back ${undo}, then ` : ""}${cell.name}${verdict ? ", which completes it" : ""}`;
    steps.push({ visit, undo, caption, marks: [[...cell.place, `${onPath.size}`, "marked"]] });
    undo = 0;
    const free = (from) => from.next.filter((next) => !onPath.has(next));
    if (verdict === "stop" || (!verdict && order(free(cell), free).some((next) => extend(next, visit)))) return true;
    onPath.delete(cell);
    undo += 1;
    return false;
  }
  const isStopped = extend(start, null);
  return { steps, isCut, isStopped, effort: isCut ? `It was stopped after ${MOST_STEPS} steps, unfinished.` : `${counted(steps.length, "step")}.` };
}

function allPaths({ rows }) {
  const { start, target } = graph(rows, SIDES);
  let paths = 0, shortest = Infinity;
  function arrive(cell, length) {
    if (cell !== target) return "";
    paths += 1;
    shortest = Math.min(shortest, length);
    return "back";
  }
  const { steps, effort, isCut } = backtrack(start, { arrive });
  const least = paths && !isCut ? `, and the shortest has ${counted(shortest, "cell")}` : "";
  return { steps, outcome: `${effort} It found ${counted(paths, "path")}${least}.` };
}

function tour({ rows }, order) {
  const { start, size } = graph(rows, KNIGHT);
  const { steps, effort, isCut, isStopped } = backtrack(start, { arrive: (_, length) => length === size && "stop", order });
  return { steps, outcome: isCut ? effort : `${effort} ${isStopped ? "It found a tour." : "There is no tour from here."}` };
}

const byMoves = { label: (visit) => visit.moves, says: (visit) => `after ${counted(visit.moves, "move")}` };
const total = ({ g, h }) => tenths(g + h);
const PATH_SO_FAR = "The numbers give the path so far.";

export const SEARCHES = {
  waves: { title: "Waves", legend: "A number is the cell's distance in moves.", run: waves },
  "breadth-first": {
    title: "Breadth-first",
    legend: "A number counts moves from the start.",
    hasFrontier: true,
    run: (maze) => frontierSearch(maze, { ...byMoves, holder: "Queue" }),
  },
  "depth-first": {
    title: "Depth-first",
    legend: "A number counts moves along the route that was taken.",
    hasFrontier: true,
    run: (maze) => frontierSearch(maze, { ...byMoves, holder: "Stack, top first", isStack: true }),
  },
  dijkstra: {
    title: "Dijkstra",
    legend: "A number is g, the cost from the start.",
    isRanked: true,
    hasFrontier: true,
    run: (maze) => frontierSearch(maze, { holder: "Frontier", rank: ({ g }) => g, says: ({ g }) => `g = ${g}`, improves: true }),
  },
  "a-star": {
    title: "A*",
    legend: "A number is f = g + h.",
    isRanked: true,
    hasFrontier: true,
    run: (maze) => frontierSearch(maze, {
      holder: "Frontier", rank: total, says: (visit) => `g + h = ${visit.g} + ${visit.h} = ${total(visit)}`, improves: true,
    }),
  },
  greedy: {
    title: "Greedy",
    legend: "A number is h, the estimate.",
    isRanked: true,
    hasFrontier: true,
    run: (maze) => frontierSearch(maze, { holder: "Frontier", rank: ({ h }) => h, says: ({ h }) => `h = ${h}` }),
  },
  "all-paths": { title: "All paths", legend: PATH_SO_FAR, run: allPaths },
  tour: { title: "Natural order", legend: PATH_SO_FAR, order: "natural", run: (board) => tour(board) },
  warnsdorff: {
    title: "Warnsdorff's order",
    legend: PATH_SO_FAR,
    order: "warnsdorff",
    run: (board) => tour(board, (cells, free) => cells.sort((a, b) => free(a).length - free(b).length)),
  },
};
