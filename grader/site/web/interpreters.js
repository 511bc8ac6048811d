// Two Pyodides with no memory in common: the grader's, and the one that runs a student's code.
//
// They share the worker's one thread, because two threads can wait for each other only where the
// server sends special headers. The Python side is `sandbox.browser` and `sandbox.wasm.guest`.

import { keepSnapshot, keptSnapshot } from "./snapshots.js";

/** @import { Downloads } from "./download.js" */
/** @import { Course } from "./types.js" */
/** @typedef {(event: string, text: string) => "go on" | "say where" | "end"} Listen */

const TICK_MILLISECONDS = 100;
const PAGE_BYTES = 1 << 16;
const READ_ONLY = 0o555;
const ROOM_FOR_THE_GRADER = Array(5000).fill(0); // as arguments, 40 kB of stack
const STUDENTS_IMPORTS = "import grader.sandbox.wasm.guest.preloaded";
const GRADERS_IMPORTS = `
from grader.engine.answer_key import public_key
from grader.sandbox.browser import BrowserRunner
from grader.site.api import Api, shipped_course
course = shipped_course()
public_key(course)`;

/** Thrown through the student's interpreter, where no Python code can catch it. */
class Ended extends Error {}

/**
 * @param {Downloads} files
 * @param {Course} course
 * @param {"grader" | "student"} whose
 * @param {string} imports Python that is run once, and then comes from a snapshot
 */
async function interpreter(files, course, whose, imports) {
  const folder = new URL("python/", import.meta.url).href;
  /** @type {[typeof import("pyodide"), any, Uint8Array | undefined]} */
  const [{ loadPyodide }, runtime, snapshot] = await Promise.all([
    import(`${folder}pyodide.js`),
    import(`${folder}pyodide.asm.js`),
    keptSnapshot(whose),
  ]);
  // Pyodide's two fetches are answered from memory. From here on the worker has no network.
  const fetch = async (/** @type {URL} */ url) =>
    `${url}`.endsWith(".wasm")
      ? new Response(files.interpreter, { headers: { "Content-Type": "application/wasm" } })
      : new Response(files.standard);
  Object.assign(globalThis, { fetch, WebSocket: undefined, XMLHttpRequest: undefined });
  /** Pyodide does not make room for a snapshot that is larger than its first memory. */
  async function createPyodideModule(/** @type {object} */ settings) {
    const machine = await runtime.default(settings);
    // Jobs replace the student's memory, so freeing an object there later would crash the worker.
    if (whose === "student") machine.finalizationRegistry = { register() {}, unregister() {} };
    const isRestoring = snapshot && "noInitialRun" in settings;
    if (isRestoring) machine._sbrk(Math.max(snapshot.length - machine._sbrk(0), 0));
    return machine;
  }
  const load = (/** @type {object} */ more) =>
    loadPyodide({
      indexURL: folder,
      createPyodideModule,
      lockFileContents: JSON.stringify({ info: course.python.info, packages: {} }),
      env: { PYTHONHASHSEED: "0" },
      jsglobals: Object.create(null),
      stdin: () => null,
      stdout() {},
      stderr() {},
      ...more,
    });
  const restored = snapshot && (await load({ _loadSnapshot: snapshot }).catch(() => {}));
  const pyodide = restored || (await load({ _makeSnapshot: true }));
  pyodide.unpackArchive(files[whose], "zip"); // a snapshot holds no files
  if (!restored) {
    pyodide.runPython(`${imports}\nimport gc; gc.collect(); gc.freeze()`);
    keepSnapshot(whose, () => pyodide.makeMemorySnapshot());
  }
  return pyodide;
}

/**
 * Gives the function that makes `site.api.Api`.
 * @param {Downloads} files
 * @param {Course} course
 */
export async function gradersInterpreter(files, course) {
  const pyodide = await interpreter(files, course, "grader", GRADERS_IMPORTS);
  return pyodide.runPython("lambda start, reached: Api(course, BrowserRunner(start, reached))");
}

/**
 * Gives the function that starts a job. Each gets a fresh copy of the interpreter's memory, so
 * nothing is left of the last one, however that ended.
 * @param {Downloads} files
 * @param {Course} course
 * @param {(text: string) => void} echo
 */
export async function studentsInterpreter(files, course, echo) {
  const pyodide = await interpreter(files, course, "student", STUDENTS_IMPORTS);
  // Pyodide's own calls give the interpreter up for good after a crash, so these go beneath them.
  const { FS, _module: machine } = /** @type {any} */ (pyodide);
  /** @type {Listen} */
  let listen = () => "go on";
  let nextTick = 0;
  let decoder = new TextDecoder();

  /** @param {"tick" | "nap"} event @returns {number} a signal for Python, or 0 */
  function tick(event) {
    const now = performance.now();
    if (now < nextTick) return 0;
    nextTick = now + TICK_MILLISECONDS;
    return listen(event, "") === "go on" ? 0 : whereSignal;
  }

  let napping = false;
  addDevice(FS, (kind, bytes) => {
    napping = kind === "n";
    if (kind === "p") echo(decoder.decode(bytes, { stream: true }));
    if (kind === "x") throw new Ended();
    if (kind === "m" && listen("message", decoder.decode(bytes)) === "end") throw new Ended();
  });
  const [turnAddress, overflowAddress, whereSignal] = pyodide
    .runPython("from grader.sandbox.wasm.guest.browser import prepare; prepare()")
    .toJs();
  for (const folder of ["/", "/tmp", FS.cwd()]) FS.chmod(folder, READ_ONLY);
  capMemory(machine.memory, course.memoryBytes);
  // Python reads this every few dozen instructions, to see whether a signal has come.
  const signals = {
    get 0() {
      const event = napping ? "nap" : "tick";
      napping = false;
      return tick(event);
    },
    set 0(_) {},
  };
  pyodide.setInterruptBuffer(/** @type {any} */ (signals));

  const save = () => ({
    memory: machine.HEAPU8.slice(0, machine._sbrk(0)),
    files: [...FS.streams],
  });
  const stack = machine.stackSave();
  const fresh = save();
  /** @type {{ paused: typeof fresh } | null} */
  let inMemory = null;

  /** @param {number} address of a Python function */
  function call(address) {
    try {
      return machine._PyObject_CallNoArgs(address) ? "paused" : "died";
    } catch (error) {
      return /call stack|recursion/.test(`${error}`) ? "recursion" : "died";
    }
  }

  return function start(/** @type {{ toJs(): Uint8Array }} */ given) {
    const request = given.toJs();
    const job = { paused: fresh };

    // The search for a repair starts one job while another is paused.
    function enter() {
      if (inMemory) inMemory.paused = save();
      machine.HEAPU8.set(job.paused.memory);
      machine.stackRestore(stack);
      FS.streams = [...job.paused.files];
      FS.writeFile("/dev/shm/request", request);
      decoder = new TextDecoder();
      inMemory = job;
    }
    function close() {
      if (inMemory === job) inMemory = null;
    }
    /** @param {Listen} listener */
    function turn(listener) {
      if (inMemory !== job) enter();
      listen = (event, text) => {
        // The stack is shared, and must run out here, not inside the grader's interpreter.
        Math.max(...ROOM_FOR_THE_GRADER);
        return listener(event, text);
      };
      const outcome = call(turnAddress);
      // Python's own record of its calls is still whole, so it can say where it was.
      if (outcome === "recursion") call(overflowAddress);
      if (outcome !== "paused") close();
      return outcome;
    }
    return { turn, close };
  };
}

/**
 * @param {any} FS
 * @param {(kind: string, bytes: Uint8Array) => void} onWrite
 */
function addDevice(FS, onWrite) {
  const device = FS.makedev(99, 0);
  FS.registerDevice(device, {
    /** @type {(stream: unknown, heap: Int8Array, offset: number, length: number) => number} */
    write(_, heap, offset, length) {
      const bytes = new Uint8Array(heap.buffer, offset + 1, length - 1);
      onWrite(String.fromCharCode(heap[offset]), bytes);
      return length;
    },
  });
  FS.mkdev("/dev/grader", device);
}

/**
 * @param {WebAssembly.Memory} memory
 * @param {number} mostBytes
 */
function capMemory(memory, mostBytes) {
  const grow = memory.grow.bind(memory);
  memory.grow = (/** @type {number} */ pages) => {
    if (memory.buffer.byteLength + pages * PAGE_BYTES > mostBytes) throw new RangeError("memory");
    return grow(pages);
  };
}
