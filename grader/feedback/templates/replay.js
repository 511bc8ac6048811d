// The player. It starts every [data-replay] on the page; for one that is added later, call
// gridwalkReplay.start(element), on it or on anything around it. A student's text is only ever
// set as text. Any step is drawn directly, so the slider is quick at any length.
(() => {
  const SPEEDS = [2, 10, 300, 10000];

  function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // Reading what the page holds.

  function inflated(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
  }

  async function readFilm(search) {
    const numbers = new Int16Array(await inflated(search.steps).arrayBuffer());
    const length = numbers.length / 3;
    const cell = (step) => [numbers[3 * step], numbers[3 * step + 1]];
    const depth = (step) => numbers[3 * step + 2];
    // The step whose marks each step builds on: the one before it, or its path's previous cell.
    const parent = new Int32Array(length), latest = [-1];
    for (let step = 0; step < length; step++) {
      parent[step] = search.kind === "waves" ? step - 1 : latest[depth(step) - 1];
      latest[depth(step)] = step;
    }
    return { ...search, length, cell, depth, parent };
  }

  async function readMoments(packed) {
    const rows = packed ? await inflated(packed).json() : [];
    return new Map(rows.map(([step, place, lines, values]) => [step, { place, lines, values }]));
  }

  // The views. Each has a node, and draws the state after so many steps.

  function distance(film, number) {
    if (film.variable) return `${film.variable} is ${number}`;
    if (number < 0) return "beside no opened cell";
    return `${number} ${film.unit}${number === 1 ? "" : "s"}`;
  }

  function describe(film, steps) {
    if (steps === 0) return "Before the first step.";
    if (steps > film.length) return `It ended at step ${film.length}.`;
    const now = steps - 1, cell = `(${film.cell(now).join(",\u00a0")})`;
    const opening = `Step ${steps} of ${film.length}: `;
    if (film.kind === "waves") return `${opening}${cell}, ${distance(film, film.depth(now))}.`;
    const back = now ? film.depth(now - 1) - film.depth(now) + 1 : 0;
    return `${opening}${back > 0 ? `back ${back}, then ` : ""}${cell}.`;
  }

  function boardView(film) {
    const rows = film.ground.length, columns = film.ground[0].length, ground = film.ground.join("");
    const cells = Array.from(ground, () => element("span"));
    const board = element("div", { className: columns > 10 ? "board large" : "board", ariaHidden: "true" }, ...cells);
    board.style.setProperty("--columns", columns);
    const caption = element("p", { className: "step" });
    const node = element("figure", {}, element("h4", {}, film.title), board, caption, element("figcaption", {}, film.outcome));

    function place(step) {
      const [row, column] = film.cell(step);
      return row >= 0 && row < rows && column >= 0 && column < columns ? row * columns + column : -1;
    }
    function draw(steps) {
      const last = Math.min(steps, film.length) - 1;
      const labels = new Map();
      for (let step = last; step >= 0; step = film.parent[step]) {
        if (!labels.has(place(step))) labels.set(place(step), film.depth(step) < 0 ? "!" : `${film.depth(step)}`);
      }
      const now = last >= 0 && steps <= film.length ? place(last) : -1;
      cells.forEach((cell, at) => {
        const text = labels.get(at) ?? (ground[at] === "." ? "" : ground[at]);
        const look = [
          labels.has(at) && "marked",
          !labels.has(at) && ground[at] === "#" && "wall",
          "ST".includes(ground[at]) && "end",
          at === now && "now",
          at === now && steps === film.wrong?.step && "wrong",
        ].filter(Boolean).join(" ");
        if (cell.textContent !== text) cell.textContent = text;
        if (cell.className !== look) cell.className = look;
      });
      caption.textContent = describe(film, steps);
    }
    return { node, draw };
  }

  // A cell stays on one line, and with its value in a table.
  const unbroken = (text) => text.replace(/(\d,) (-?\d+\))/g, "$1\u00a0$2").replaceAll("): ", "):\u00a0");

  function stateView(moments, film, limit) {
    const node = element("div", { className: "state" });
    const soft = (text) => element("div", { className: "soft" }, text);

    function contents(steps) {
      const moment = moments.get(steps), before = moments.get(steps - 1);
      if (steps === 0) return [soft("Step on to see them.")];
      if (steps > film.length) return [soft("Your search has ended.")];
      if (!moment) return [soft(limit)];
      const lines = moment.lines.map((line) => element("span", { className: line[0] === ">" ? "here" : "" }, line));
      const values = Object.entries(moment.values).flatMap(([name, value]) => [
        element("dt", {}, name),
        element("dd", { className: before && before.values[name] !== value ? "changed" : "" },
          unbroken(value)),
      ]);
      return [soft(moment.place), element("pre", { className: "lines numbered" }, ...lines), element("dl", {}, ...values)];
    }
    return { node, draw: (steps) => node.replaceChildren(element("h4", {}, "Your variables"), ...contents(steps)) };
  }

  function wrongStepView(wrong) {
    const node = element("div", { className: "why-wrong" }, wrong?.why ?? "");
    return { node, draw: (steps) => node.classList.toggle("reached", steps === wrong?.step) };
  }

  // Moving through the steps.

  function controls(end, wrong, draw, onPlaying) {
    const button = (className, label, onclick) => element("button", { type: "button", className, onclick }, label);
    const slider = element("input", { type: "range", min: 0, max: end, ariaLabel: "Step" });
    const speed = element("select", { ariaLabel: "Speed" }, ...SPEEDS.map((value) => element("option", { value }, `${value} steps/s`)));
    const play = button("play", "Play", toggle);
    let timer = null;

    function seek(step) {
      slider.value = step;
      draw(slider.valueAsNumber);
    }
    function setPlaying(playing) {
      clearInterval(timer);
      const perSecond = Number(speed.value), stride = Math.ceil(perSecond / 30);
      timer = playing ? setInterval(() => {
        seek(slider.valueAsNumber + stride);
        if (slider.valueAsNumber === end || !slider.isConnected) setPlaying(false);
      }, 1000 * stride / perSecond) : null;
      play.textContent = playing ? "Pause" : "Play";
      onPlaying(playing);
    }
    function jump(step) {
      setPlaying(false);
      seek(step);
    }
    function toggle() {
      if (timer === null && slider.valueAsNumber === end) seek(0);
      setPlaying(timer === null);
    }

    const keys = {
      " ": toggle,
      ArrowLeft: () => jump(slider.valueAsNumber - 1),
      ArrowRight: () => jump(slider.valueAsNumber + 1),
      Home: () => jump(0),
      End: () => jump(end),
    };
    const node = element("div", { className: "controls" },
      play, button("back", "Back", keys.ArrowLeft), button("on", "Step on", keys.ArrowRight));
    if (wrong) {
      keys.w = keys.W = () => jump(wrong.step);
      node.append(button("to-wrong", "First wrong step", keys.w));
    }
    node.append(slider, speed);

    function onKey(event) {
      const ownKey = event.target === speed || (event.key === " " && event.target.tagName === "BUTTON");
      if (keys[event.key] && !ownKey && !event.altKey && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        keys[event.key]();
      }
    }
    slider.oninput = () => jump(slider.valueAsNumber);
    speed.onchange = () => setPlaying(timer !== null);
    speed.selectedIndex = end > 5000 ? 2 : end > 60 ? 1 : 0;
    jump(1);
    return { node, onKey };
  }

  // Putting it together.

  async function startOne(replay) {
    replay.dataset.started = "yes";
    const { searches, moments, limit } = JSON.parse(replay.dataset.replay);
    const films = await Promise.all(searches.map(readFilm));
    const { wrong } = films[0];
    const views = films.map(boardView);
    if (moments) views.push(stateView(await readMoments(moments), films[0], limit));
    const why = wrongStepView(wrong);
    const stage = element("div", { className: "stage" }, ...views.map((view) => view.node));
    const { node, onKey } = controls(
      Math.max(...films.map((film) => film.length)),
      wrong,
      (steps) => [why, ...views].forEach((view) => view.draw(steps)),
      // A screen reader should hear single steps, not a running film.
      (playing) => { stage.querySelector(".step").ariaLive = playing ? "off" : "polite"; },
    );
    replay.querySelector(".stills").replaceWith(node, why.node, stage);
    replay.append(element("p", { className: "soft" },
      `The boxed cell is the current step${moments ? ", and a shaded value has just changed" : ""}. `,
      `Keys: Space plays and pauses; Left, Right, Home and End move${wrong ? "; W goes to the first wrong step" : ""}.`));
    replay.tabIndex = -1;  // a click anywhere in it gives it the keys
    (replay.closest("body.one-replay") ?? replay).addEventListener("keydown", onKey);
  }

  function start(root) {
    const waiting = "[data-replay]:not([data-started])";
    return Promise.all([root, ...root.querySelectorAll(waiting)].filter((each) => each.matches(waiting)).map(startOne));
  }

  window.gridwalkReplay = { start };
  start(document.documentElement);
})();
