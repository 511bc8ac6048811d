// The player. It starts every [data-replay] on the page; for one that is added later, call
// gridwalkReplay.start(element), on it or on anything around it. A student's text is only ever
// set as text. Any step is drawn directly, so the slider is quick at any length. A script that
// makes films of its own plays them with gridwalkReplay.player(films).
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

  async function readFilm(film) {
    const [rows, order] = await inflated(film.packed_steps).json();
    const distinct = rows.map(([marks, caption, undo]) => ({ marks, caption, undo }));
    return { ...film, steps: order.map((number) => distinct[number]) };
  }

  function linked(film) {
    const { steps } = film;
    // The step whose marks each step builds on: the latest one that it does not take back.
    const parent = new Int32Array(steps.length), standing = [];
    steps.forEach(({ undo = 0 }, step) => {
      standing.length = Math.max(standing.length - undo, 0);
      parent[step] = standing.at(-1) ?? -1;
      standing.push(step);
    });
    return { ...film, length: steps.length, parent };
  }

  async function readMoments(packed) {
    const rows = packed ? await inflated(packed).json() : [];
    return new Map(rows.map(([step, place, lines, values]) => [step, { place, lines, values }]));
  }

  // The views. Each has a node, and draws the state after so many steps.

  // A pair of numbers stays on one line, and with its value in a table.
  const unbroken = (text) => text.replace(/(\d,) (-?\d+\))/g, "$1\u00a0$2").replaceAll("): ", "):\u00a0");

  function describe(film, steps) {
    if (steps === 0) return "Before the first step.";
    if (steps > film.length) return `Its replay ends at step ${film.length}.`;
    return `Step ${steps} of ${film.length}: ${unbroken(film.steps[steps - 1].caption)}.`;
  }

  function longestLabel({ steps }) {
    let longest = 1;
    for (const { marks } of new Set(steps)) for (const [, , label = ""] of marks) longest = Math.max(longest, label.length);
    return Math.min(longest, 4); // a longer one widens its column instead
  }

  function boardView(film, letters) {
    const rows = film.ground.length, columns = film.ground[0].length;
    const styles = new Map(Object.entries(film.styles));
    const spans = film.ground.flat().map(() => element("span"));
    const board = element("div", { className: Math.max(columns, rows) > 10 ? "board large" : "board", ariaHidden: "true" }, ...spans);
    for (const [name, value] of Object.entries({ rows, columns, letters })) board.style.setProperty(`--${name}`, value);
    if (film.ground.flat().some((label) => label.length > 1)) board.style.setProperty("--smallest", "24px");
    const caption = element("p", { className: "step" }), outcome = element("figcaption");
    const node = element("figure", {}, element("h4", {}, film.title), board, caption, outcome);

    const place = ([row, column]) => (row >= 0 && column >= 0 && column < columns ? row * columns + column : -1);

    function draw(steps) {
      const shown = new Map(), ground = film.ground.flat();
      for (let step = Math.min(steps, film.length) - 1; step >= 0; step = film.parent[step]) {
        for (const mark of film.steps[step].marks.toReversed()) {
          if (!shown.has(place(mark))) shown.set(place(mark), mark);
        }
      }
      const boxed = film.steps[steps - 1]?.marks[0];
      const now = boxed ? place(boxed) : -1;
      spans.forEach((span, at) => {
        const [, , label, style] = shown.get(at) ?? [];
        const under = styles.get(ground[at]);
        const text = label ?? (under === "open" ? "" : ground[at]);
        const look = [
          style,
          (!style || under === "end") && under,
          at === now && "now",
          at === now && steps === film.wrong?.step && "wrong",
        ].filter(Boolean).join(" ");
        if (span.textContent !== text) span.textContent = text;
        if (span.className !== look) span.className = look;
      });
      caption.textContent = describe(film, steps);
      outcome.textContent = film.outcome;
    }
    return { node, draw };
  }

  function stateView(moments, film, limit) {
    const node = element("div", { className: "state" });
    const soft = (text) => element("div", { className: "soft" }, text);

    function contents(steps) {
      const moment = moments.get(steps), before = moments.get(steps - 1);
      if (steps === 0) return [soft("Step on to see them.")];
      if (steps > film.steps.length) return [soft("The replay of your search has ended.")];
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
    const node = element("div", { className: "why-wrong" }, wrong ? unbroken(wrong.why) : "");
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
      slider.value = Math.min(step, end);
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

    function setEnd(last) {
      const step = slider.valueAsNumber === end ? last : slider.valueAsNumber;
      slider.max = end = last;
      seek(step);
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
    return { node, onKey, jump, setEnd };
  }

  // Putting it together.

  // `onDraw` is told of each film that is drawn. `load` takes as many new films, of the same size.
  function player(given, onDraw = () => {}, otherViews = []) {
    const films = given.map(linked), letters = Math.max(...films.map(longestLabel));
    const boards = films.map((film) => boardView(film, letters));
    const stage = element("div", { className: "stage" }, ...boards.map((view) => view.node));
    stage.style.setProperty("--boards", films.length);
    const end = () => Math.max(...films.map((film) => film.length));
    function draw(steps) {
      [...boards, ...otherViews].forEach((view) => view.draw(steps));
      films.forEach((film, at) => onDraw(film, at, steps));
    }
    // A screen reader should hear single steps, not a running film.
    const onPlaying = (playing) => { stage.querySelector(".step").ariaLive = playing ? "off" : "polite"; };
    const { node, onKey, jump, setEnd } = controls(end(), films[0].wrong, draw, onPlaying);
    if (films[0].opens_at) jump(films[0].opens_at);
    function load(others) {
      films.forEach((film, at) => Object.assign(film, linked(others[at])));
      setEnd(end());
    }
    return { controls: node, stage, onKey, jump, load };
  }

  async function startOne(replay) {
    replay.dataset.started = "yes";
    const { films: packed, limit } = JSON.parse(replay.dataset.replay);
    const films = await Promise.all(packed.map(readFilm));
    const { wrong, packed_moments: moments } = films[0];
    const state = moments ? [stateView(await readMoments(moments), films[0], limit)] : [];
    const why = wrongStepView(wrong);
    const { controls, stage, onKey } = player(films, undefined, [why, ...state]);
    stage.append(...state.map((view) => view.node));
    replay.querySelector(".stills").replaceWith(controls, why.node, stage);
    replay.append(element("p", { className: "soft" },
      `The box marks the current step${moments ? ", and a shaded value has just changed" : ""}. `,
      `Keys: Space plays and pauses; Left, Right, Home and End move${wrong ? "; W goes to the first wrong step" : ""}.`));
    replay.tabIndex = -1;  // a click anywhere in it gives it the keys
    (replay.closest("body.one-replay") ?? replay).addEventListener("keydown", onKey);
  }

  function start(root) {
    const waiting = "[data-replay]:not([data-started])";
    return Promise.all([root, ...root.querySelectorAll(waiting)].filter((each) => each.matches(waiting)).map(startOne));
  }

  window.gridwalkReplay = { start, player, element };
  start(document.documentElement);
})();
