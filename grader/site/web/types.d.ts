// What passes between the page, the worker and `grader/site/api.py`.

/** The options of a replay, as a drawing board edits them. */
export type Sketch = Record<string, unknown>;

export interface Board {
  node: HTMLElement;
  read(): Sketch;
}

/** A lesson's diagram that plays a search. `how` tells its sketches apart. */
export interface Diagram extends HTMLElement {
  sketches(): { how: string; sketch: Sketch }[];
}

export interface Exercise {
  id: string;
  file: string;
  lesson: number;
  bonus: boolean;
  sketch: Sketch | null;
}

export interface Course {
  exercises: Exercise[];
  stubs: Texts;
  storage: string;
  python: { bytes: number; info: object };
  silentSeconds: number;
  memoryBytes: number;
}

export type Texts = Record<string, string>;

/** The fingerprints that something rests on, by name. It is current while they stay the same. */
export type Basis = Record<string, string>;

/** The new text of each file, or null for one that goes. */
export type Changes = Record<string, string | null>;

export interface Typed {
  file: string;
  text: string;
  deleted: number;
  cursor: number;
}

export interface Mark {
  file: string;
  line: number;
  proven: boolean;
}

export interface Checked {
  verdict: { status: string; score: number; max_score: number };
  status: string;
  statusBasis: Basis;
  basis: Basis;
  marks: Mark[];
  html: string;
  needlessHints: number[];
  edit: string;
}

export interface Total {
  score: string;
  next: string | null;
  basis: Basis;
  html: string;
}

type Around = { before: string; after: string; marks: Mark[] };
type View = { html: string; basis: Basis };
type OneExercise = { work: Texts; id: string };

/** Each request's arguments and answer. */
export interface Requests {
  check: [OneExercise, Checked];
  prove: [OneExercise, Checked];
  total: [{ work: Texts }, Total];
  prints: [OneExercise, Around];
  run: [{ work: Texts; file: string }, Around];
  example: [{ work: { example: string }; earlier: string[] }, { ending: string }];
  watch: [OneExercise & { sketch: Sketch }, View];
  tables: [{ work: Texts }, View];
  quiz: [OneExercise & { seed: number }, View];
  answer: [OneExercise & { seed: number; number: number; typed: string }, { html: string }];
  pack: [{ work: Texts }, { name: string; data: string; files: string[]; unanswered: string }];
  score_of_pack: [{ data: string }, Total];
  open: [{ work: Texts; given: Texts }, { changes: Changes; said: string[] }];
  reset: [OneExercise, { changes: Changes }];
}

export type Ask = <What extends keyof Requests>(
  what: What,
  details: Requests[What][0],
) => Promise<Requests[What][1]>;

export type FromWorker =
  | { kind: "loading"; share: number }
  | { kind: "ready" }
  | { kind: "reached"; place: string }
  | { kind: "printed"; text: string }
  | { kind: "fingerprints"; json: string }
  | { kind: "answer"; json: string }
  | { kind: "failed"; why: string };

/** One file, as one tab last saved it. Stored: see docs/architecture.md before changing it. */
export interface Version {
  stretch: string;
  file: string;
  text: string | null;
  time: number;
}

declare global {
  /** In `offline.js` only. */
  const SITE: { app: string; files: string[] };
  const gridwalkReplay: { start(root: Element): Promise<unknown> };
}
