// Plays each .replay on the page. Any step is drawn directly, so the slider is quick at any length.
(() => {
  async function unpack(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Int16Array(await new Response(stream).arrayBuffer());
  }

  async function screenFor(figure) {
    const film = JSON.parse(figure.dataset.film);
    const numbers = await unpack(film.steps);
    const length = numbers.length / 3;
    const rows = film.ground.length, columns = film.ground[0].length;
    const ground = film.ground.join("");
    const board = figure.querySelector(".board");
    const cells = Array.from(ground, () => board.appendChild(document.createElement("span")));
    const depth = (step) => numbers[3 * step + 2];
    const place = (step) => {
      const row = numbers[3 * step], column = numbers[3 * step + 1];
      return row >= 0 && row < rows && column >= 0 && column < columns ? row * columns + column : -1;
    };
    // The step whose marks each step builds on: the one before it, or its path's previous cell.
    const parent = new Int32Array(length), latest = [-1];
    for (let step = 0; step < length; step++) {
      parent[step] = film.kind === "waves" ? step - 1 : latest[depth(step) - 1];
      latest[depth(step)] = step;
    }

    function describe(step) {
      const cell = `(${numbers[3 * step]}, ${numbers[3 * step + 1]})`;
      const opening = `Step ${step + 1} of ${length}: `;
      if (film.kind === "waves") {
        const moves = depth(step) === 1 ? "1 move" : `${depth(step)} moves`;
        return `${opening}${cell}, ${depth(step) < 0 ? "which cannot be reached" : `${moves} away`}.`;
      }
      const back = step ? depth(step - 1) - depth(step) + 1 : 0;
      return `${opening}${back > 0 ? `back ${back}, then ` : ""}${cell}.`;
    }

    function draw(steps) {
      const now = Math.min(steps, length) - 1;
      const labels = new Map();
      for (let step = now; step >= 0; step = parent[step]) {
        if (!labels.has(place(step))) labels.set(place(step), depth(step) < 0 ? "!" : `${depth(step)}`);
      }
      cells.forEach((cell, at) => {
        const text = labels.get(at) ?? (ground[at] === "." ? "" : ground[at]);
        const look = [
          labels.has(at) ? "marked" : ground[at] === "#" ? "wall" : "",
          "ST".includes(ground[at]) ? "end" : "",
          now >= 0 && at === place(now) ? "now" : "",
        ].join(" ");
        if (cell.textContent !== text) cell.textContent = text;
        if (cell.className !== look) cell.className = look;
      });
      figure.querySelector(".step").textContent = now < 0 ? "Before the first step." : describe(now);
    }
    return { length, draw };
  }

  async function start(replay) {
    replay.dataset.started = "yes";
    const screens = await Promise.all([...replay.querySelectorAll("figure")].map(screenFor));
    const [play, slider, speed] = [".play", "input", "select"].map((name) => replay.querySelector(name));
    const end = Math.max(...screens.map((screen) => screen.length));
    let timer = null;

    function seek(step) {
      slider.value = step;
      screens.forEach((screen) => screen.draw(slider.valueAsNumber));
    }
    function setPlaying(playing) {
      clearInterval(timer);
      const perSecond = Number(speed.value), stride = Math.ceil(perSecond / 30);
      timer = playing ? setInterval(() => {
        seek(slider.valueAsNumber + stride);
        if (slider.valueAsNumber === end) setPlaying(false);
      }, 1000 * stride / perSecond) : null;
      play.textContent = playing ? "Pause" : "Play";
      // A screen reader should hear single steps, not a running film.
      replay.querySelectorAll(".step").forEach((line) => { line.ariaLive = playing ? "off" : "polite"; });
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
    play.onclick = toggle;
    replay.querySelector(".back").onclick = keys.ArrowLeft;
    replay.querySelector(".on").onclick = keys.ArrowRight;
    slider.oninput = () => jump(slider.valueAsNumber);
    speed.onchange = () => setPlaying(timer !== null);
    (replay.closest("body.one-replay") ?? replay).addEventListener("keydown", (event) => {
      const ownKey = event.target === speed || (event.key === " " && event.target.tagName === "BUTTON");
      if (keys[event.key] && !ownKey && !event.altKey && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        keys[event.key]();
      }
    });
    slider.max = end;
    speed.selectedIndex = end > 5000 ? 2 : end > 60 ? 1 : 0;
    jump(1);
  }

  document.querySelectorAll(".gridwalk .replay:not([data-started])").forEach(start);
})();
