// Plays each diagram that has a search, and lets the reader redraw its maze or board.
// The site asks a diagram for `sketches()`, on which it runs the reader's own function.

import { SEARCHES } from "./searches.js";
import { choice, Squares } from "./sketch.js";

const TIES = { oldest: "Oldest", newest: "Newest", nearest: "Lowest h" };
const LABEL_RADIUS = 0.3; // in cells
const SVG = "http://www.w3.org/2000/svg";

function start(diagram) {
  diagram.dataset.started = "yes";
  const setting = JSON.parse(diagram.dataset.diagram), drawn = setting.rows;
  const isBoard = setting.kind === "board";
  const searches = setting.searches.map((name) => SEARCHES[name]);
  const isRanked = searches.some((search) => search.isRanked);

  const films = () => searches.map(({ title, legend, run }) => {
    const { steps, outcome } = run(setting);
    // The drawing board lies over the film, and shows the costs and the ends.
    const ground = setting.rows.map((row) => [...row.replace(/[^#]/g, ".")]);
    return { title, steps, ground, outcome: `${outcome} ${legend}`, styles: { "#": "wall", ".": "open" } };
  });
  const routes = searches.map(() => routeView(drawn));
  const player = gridwalkReplay.player(films(), (film, at, steps) =>
    routes[at].draw(film.steps[Math.min(steps, film.steps.length) - 1]?.visit));

  const tool = isBoard ? null : choice("Draw", tools(drawn, isRanked));
  function brushFor(mark) {
    const chosen = tool?.value().at(-1) ?? "S";
    return chosen === mark ? "." : chosen;
  }
  const boards = [...player.stage.querySelectorAll(".board")].map((board, at) => {
    const squares = new Squares(drawn, brushFor);
    squares.onChange = () => redraw(squares.rows());
    squares.node.classList.toggle("chequered", isBoard);
    squares.node.addEventListener("keydown", (event) => event.stopPropagation()); // not the player's
    const layers = element("div", { className: "layers" });
    board.replaceWith(layers);
    layers.append(board, routes[at].node, squares.node);
    return squares;
  });

  const reset = element("button", { type: "button", disabled: true, onclick: () => redraw(drawn) }, "Reset");
  function redraw(rows) {
    setting.rows = rows;
    reset.disabled = `${rows}` === `${drawn}`;
    for (const squares of boards) squares.show(rows);
    player.load(films());
  }

  const ties = element("select", {}, ...Object.entries(TIES).map(([value, name]) => element("option", { value }, name)));
  ties.value = setting.ties;
  ties.onchange = () => {
    setting.ties = ties.value;
    player.load(films());
  };
  const settings = element("div", { className: "settings" },
    tool?.node ?? "", isRanked ? element("label", {}, "Ties go to ", ties) : "", reset);
  const key = (searches.some((search) => search.hasFrontier) ? "Outlined cells are waiting. " : "") +
    (/\d/.test(drawn) ? "A small digit is a cell's cost. " : "");
  const help = isBoard ? "Drag the knight, or choose its square." : "Drag S or T, or draw on the maze.";
  const replay = element("div", { className: "replay", tabIndex: -1, role: "group", ariaLabel: "A search to step through" },
    player.controls, player.stage);
  replay.addEventListener("keydown", player.onKey);
  diagram.dataset.lmSuppressShortcuts = "true"; // JupyterLab would take the keys
  diagram.querySelector(".drawings").remove();
  diagram.append(replay, settings, element("p", { className: "soft help" }, `${key}${help} The arrow keys and Space work there too.`));
  diagram.style.setProperty("--films", searches.length);
  player.controls.querySelector(".back").before(
    element("button", { type: "button", onclick: () => player.jump(1) }, "First step"));
  player.jump(Infinity);

  diagram.sketches = () => {
    if (!isBoard) return [{ how: "", sketch: { maze: forAnExercise(setting.rows, isRanked) } }];
    return searches.map(({ title, order }) => ({
      how: searches.length > 1 ? ` (${title})` : "",
      sketch: { board: boards[0].size, start: boards[0].find("S"), order },
    }));
  };
}

function tools(rows, isRanked) {
  const marks = rows.join("");
  const costs = [...new Set(marks.match(/[2-9]/g) ?? (isRanked ? ["5"] : []))].sort().slice(-2);
  return {
    "#": "Walls",
    ...Object.fromEntries(costs.map((cost) => [`cost ${cost}`, `Cost ${cost}`])), // bare digits would sort first
    S: "Start",
    ...(marks.includes("T") && { T: "Target" }),
  };
}

/** A replay wants a target even where the search has none, and no costs that it does not use. */
function forAnExercise(rows, hasCosts) {
  const maze = hasCosts ? rows.join("\n") : rows.join("\n").replace(/\d/g, ".");
  return (maze.includes("T") ? maze : maze.replace(/\.(?=[^.]*$)/, "T")).split("\n");
}

/** A line from the start to the current cell, with a gap for each cell's label. */
function routeView(rows) {
  const node = document.createElementNS(SVG, "svg"), line = document.createElementNS(SVG, "path");
  node.setAttribute("viewBox", `-.5 -.5 ${rows[0].length} ${rows.length}`);
  node.setAttribute("preserveAspectRatio", "none");
  node.ariaHidden = "true";
  node.append(line);
  function draw(last) {
    const strokes = [];
    for (let visit = last; visit?.parent; visit = visit.parent) {
      const [y, x] = visit.cell.place, [toY, toX] = visit.parent.cell.place;
      const gap = LABEL_RADIUS / Math.hypot(toX - x, toY - y);
      const point = (share) => `${x + (toX - x) * share},${y + (toY - y) * share}`;
      strokes.push(`M${point(gap)}L${point(1 - gap)}`);
    }
    line.setAttribute("d", strokes.join(""));
  }
  return { node, draw };
}

document.querySelectorAll("[data-diagram]:not([data-started])").forEach(start);
