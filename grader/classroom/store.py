"""A results folder: the private seed and cases, each student's result, and the last run."""

import csv
import json
import math
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock
import msgspec

from grader import __version__
from grader.classroom.account import Account
from grader.classroom.grades import StudentGrade
from grader.classroom.job import JobResult
from grader.classroom.marks import ManualMark
from grader.classroom.outputs import Outputs, digest, student_names
from grader.classroom.sandboxes import SandboxKind
from grader.engine.answer_key import draw_key, fingerprint, load_key
from grader.errors import UserError
from grader.intake.files import Files
from grader.intake.submission import named_like
from grader.model.picture import Film, Mark, Step
from grader.model.result import Result
from grader.spec.course import Course
from grader.spec.settings import Adjustment
from grader.storage import remove_leftovers, unlimited, write_atomically

FORMAT = 2  # version 1 had no marks, and named some fields of a result otherwise
MANIFEST = "gridwalk-results.json"
_LAST_RUN = "private/run.json"
_QUIZ_KEYS = "private/quiz.json"
# The fields of a grade that a review and the marking page need. The account is called `standing`.
_REVIEWED = (
    "student",
    "name",
    "aliases",
    "total",
    "notes",
    "fingerprint",
    "files",
    "team",
    "section",
)
_FOLDERS = ("feedback", "private", "work")
_OUTPUTS = ("grades.csv", "report.html", "feedback", "private")


class _Manifest(msgspec.Struct):
    """What a manifest must be. It is kept as a dict, so that keys of later versions stay."""

    format: int
    seed: int = 0
    key: list[str] = []
    config: str | None = None
    marks: list[str] = []
    marking: str = ""


class _StoredResult(msgspec.Struct):
    format: int
    student: str
    fingerprint: str
    sandboxed: bool
    problem: str
    result: Result | None


class LastRun(msgspec.Struct):
    """What the last finished run knew, so that a review needs no download or config."""

    format: int
    seed: int
    recipe: dict[str, Any]  # the course's `Settings`
    entries: list[StudentGrade]


class KeyedQuestion(msgspec.Struct):
    exercise: str
    question: str
    answer: str
    explanation: str


class _QuizKeys(msgspec.Struct):
    format: int = 1
    sittings: dict[str, dict[str, list[KeyedQuestion]]] = {}  # by their name, then by student


@contextmanager
def open_store(folder: Path, course: Course) -> Iterator["Store"]:
    """Only one run at a time. The system frees the lock however the run ends."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the results.")
    lock_file = folder / ".gridwalk-lock"
    in_the_way = [name for name in _OUTPUTS if (folder / name).exists()]
    marks = (folder / MANIFEST, lock_file, *folder.glob("private/key-*.json"))
    if in_the_way and not any(mark.exists() for mark in marks):
        raise UserError(
            f"{folder} holds a {in_the_way[0]} that is not gridwalk's. Name another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(lock_file, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(
            f"Another run is already grading into {folder}. Wait for it to end."
        ) from None
    try:
        below = (place for top in _FOLDERS for place in unlimited(folder).glob(f"{top}/**/"))
        for place in (folder, *below):
            remove_leftovers(place)
        yield Store(folder, course)
    finally:
        lock.release()


class ResultsReader:
    """Reads a results folder, and changes nothing in it."""

    def __init__(self, folder: Path, course: Course) -> None:
        self.folder, self._course = folder, course
        self._private = unlimited(folder) / "private"
        self.manifest = self._read_manifest()
        self.damaged: set[str] = set()  # the students whose stored result could not be used

    def _read_manifest(self) -> dict[str, Any]:
        path = self.folder / MANIFEST
        try:
            manifest: dict[str, Any] = json.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise UserError(f"{self.folder} was written by a newer gridwalk. Upgrade this one.")
            msgspec.convert(manifest, _Manifest)
        except FileNotFoundError:
            return {"format": FORMAT}
        except (ValueError, TypeError, KeyError, msgspec.ValidationError):
            raise UserError(
                f"{path} is damaged, and it holds the private seed. Restore it, or name another "
                "folder to grade from the start."
            ) from None
        return manifest

    def cases(self, seed: int | None = None) -> str:
        """Return the answer key for this seed or the stored one. A new kit keeps its inputs."""
        seed = self.manifest.get("seed") if seed is None else seed
        if seed is None:
            raise UserError(f"{self.folder / MANIFEST} is missing, and it holds the private seed.")
        path, text = self._key_path(seed), ""
        with suppress(FileNotFoundError):
            text = path.read_text("utf-8", "replace")
            try:
                load_key(text)
            except ValueError as error:
                raise UserError(
                    f"{path} cannot be read: {error}. Restore it, or delete it."
                ) from None
        if text and self.manifest.get("key") == [path.name, fingerprint(self._course)]:
            return text
        return draw_key(self._course, seed, earlier=text)

    def load(self, student: str, fingerprint: str | None) -> JobResult | None:
        """Return the stored result, unless it is damaged or was made from other files."""
        try:
            # Python's own JSON, because what a student printed may not be valid Unicode.
            stored = json.loads(self._path_for(student).read_bytes(), object_hook=_upgraded)
            record = msgspec.convert(stored, _StoredResult)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, RecursionError, msgspec.ValidationError):
            self.damaged.add(student)
            return None
        if record.format > FORMAT or fingerprint not in (None, record.fingerprint):
            return None
        if not self._is_whole(record):
            self.damaged.add(student)
            return None
        return JobResult(record.result, record.problem, record.sandboxed)

    def _is_whole(self, record: _StoredResult) -> bool:
        if record.result is None:
            return bool(record.problem)
        exercises = record.result.exercises
        ids = [exercise.id for exercise in exercises]
        return (
            len(set(ids)) == len(ids)
            and set(ids) >= self._course.points.keys()
            and all(0 <= e.score <= e.max_score and 0 < e.max_score < math.inf for e in exercises)
        )

    def _key_path(self, seed: int) -> Path:
        return self._private / f"key-{digest(str(seed).encode())[:16]}.json"

    def _path_for(self, student: str) -> Path:
        return self._private / "results" / f"{digest(student.encode(errors='replace'))[:32]}.json"


class Store(ResultsReader):
    def __init__(self, folder: Path, course: Course) -> None:
        super().__init__(folder, course)
        self.notes: list[str] = []
        self._key_digest = ""
        self.outputs = Outputs(folder)
        if not self.outputs.has_ledger:
            self.outputs.adopt(self._outputs_without_ledger())
        self.remember(format=FORMAT)

    def remember(self, **facts: Any) -> None:
        self.manifest |= facts
        write_atomically(
            self.folder / MANIFEST, json.dumps(self.manifest, indent=2).encode(), private=True
        )

    def key_text(self, seed: int | None) -> str:
        """The class's cases, drawn once for each seed."""
        if seed is None:
            seed = self.manifest["seed"] if "seed" in self.manifest else self._first_seed()
        elif seed != self.manifest.get("seed", seed):
            self.notes.append("--seed is not the last run's, so the class has other cases now.")
        self.remember(seed=seed)
        self._private.mkdir(mode=0o700, exist_ok=True)
        text, path = self.cases(), self._key_path(seed)
        drawn_for = [path.name, fingerprint(self._course)]
        if not path.exists() or self.manifest.get("key") != drawn_for:
            write_atomically(path, text.encode(), private=True)
            self.remember(key=drawn_for, version=__version__)
        self._key_digest = digest(text.encode())
        return text

    def _first_seed(self) -> int:
        """Make a new seed only if nothing was graded yet: other cases may give other grades."""
        with suppress(UserError):
            if record := read_last_run(self.folder):
                self.notes.append(f"{MANIFEST} had lost the seed. The last run's was restored.")
                return record.seed
        if any(self._private.glob("key-*.json")) or (self.folder / "grades.csv").exists():
            raise UserError(
                f"{self.folder} has results, but the private seed in its {MANIFEST} is gone. "
                "Restore that file, pass --seed, or name another folder to grade on new cases."
            )
        return secrets.randbits(63)

    def fingerprint(self, files: Files, sandbox: SandboxKind | None = None) -> str:
        """Return a digest of everything that a student's result depends on."""
        named = [[name, files.uploads.get(name), digest(data)] for name, data in files.items()]
        others = sorted(named_like(self._course.files.values(), files.others))
        facts = [fingerprint(self._course), self._key_digest, named, others]
        if sandbox == "wasm":  # it has a Python of its own, with fewer modules
            facts.append(sandbox)
        return digest(json.dumps(facts).encode())

    def save(self, student: str, fingerprint: str, outcome: JobResult) -> None:
        record = _StoredResult(
            FORMAT, student, fingerprint, outcome.confined, outcome.problem, outcome.result
        )
        text = json.dumps(msgspec.to_builtins(record), separators=(",", ":"))
        write_atomically(self._path_for(student), text.encode())

    def save_run(self, grades: Iterable[StudentGrade]) -> None:
        def entry(grade: StudentGrade) -> dict[str, Any]:
            fields = {name: getattr(grade, name) for name in _REVIEWED}
            notes = [*dict.fromkeys((*grade.notes, *grade.concerns))]
            return fields | {"notes": notes, "standing": grade.account}

        run = {
            "format": FORMAT,
            "seed": self.manifest["seed"],
            "recipe": self._course.settings,
            "entries": [entry(grade) for grade in grades],
        }
        text = json.dumps(msgspec.to_builtins(run))
        write_atomically(self.folder / _LAST_RUN, text.encode(), private=True)

    def quiz_keys(self) -> dict[str, dict[str, list[KeyedQuestion]]]:
        """Return the key of each sitting of a quiz, the latest last."""
        try:
            stored = json.loads((self.folder / _QUIZ_KEYS).read_bytes())
            return msgspec.convert(stored, _QuizKeys).sittings
        except FileNotFoundError:
            return {}
        except (ValueError, msgspec.ValidationError):
            self.notes.append(f"{_QUIZ_KEYS} is damaged. `gridwalk quiz` writes it again.")
            return {}

    def save_quiz_key(self, sitting: str, key: dict[str, list[KeyedQuestion]]) -> None:
        others = {name: each for name, each in self.quiz_keys().items() if name != sitting}
        text = json.dumps(msgspec.to_builtins(_QuizKeys(sittings=others | {sitting: key})))
        write_atomically(self.folder / _QUIZ_KEYS, text.encode(), private=True)

    def last_marks(self) -> dict[str, Mapping[str, ManualMark]]:
        """Return the marks that the last run used, by student and item."""
        with suppress(UserError):  # this run writes a damaged record afresh
            if last := read_last_run(self.folder):
                return {grade.student: grade.account.marks for grade in last.entries}
        return {}

    def count_others(self, students: Iterable[str]) -> int:
        """How many stored results are of none of these students."""
        theirs = {self._path_for(student).name for student in students}
        return sum(path.name not in theirs for path in self._private.glob("results/*.json"))

    def publish(self, name: str, data: bytes) -> Path:
        """Write one of the outputs. One that a run does not publish again is removed at its end."""
        return self.outputs.publish(name, data)

    def _outputs_without_ledger(self) -> list[str]:
        """The first release kept no ledger, so its pages are known by name and title."""
        students = set()
        with (
            suppress(OSError, csv.Error),
            (self.folder / "grades.csv").open(
                encoding="utf-8", errors="replace", newline=""
            ) as table,
        ):
            students |= {row[0].removeprefix("'") for row in csv.reader(table) if row}
        for path in self._private.glob("results/*.json"):
            with suppress(ValueError, TypeError, KeyError, RecursionError):
                students.add(str(json.loads(path.read_bytes())["student"]))
        pages = (self.folder / f"feedback/{name}.html" for name in student_names(students).values())
        ours = [p for p in pages if p.is_file() and b"<title>gridwalk feedback" in p.read_bytes()]
        if self.manifest.get("sandboxed") is not None:  # a run was finished
            ours += [self.folder / "grades.csv", self.folder / "report.html"]
            ours += self.folder.glob("upload-*")
        return [path.relative_to(self.folder).as_posix() for path in ours if path.is_file()]


def _upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    """Give an object that an earlier release stored the fields that have since replaced its own."""
    if "arguments" in fields:
        fields.setdefault("input", json.dumps(fields["arguments"]))
    if "mend" in fields:
        fields.setdefault("repair", fields["mend"])
    if "film" in fields:
        fields = asdict(_upgraded_film(**fields.pop("film"))) | fields
    return fields


def _upgraded_film(
    kind: str, ground: list[str], cells: list[list[int]], depths: list[int], **_: object
) -> Film:
    """Convert a film that had a place and a depth for each step. In "paths", steps are undone."""
    steps, standing = [], 0
    for (row, column), depth in zip(cells, depths, strict=True):
        undo = standing - depth + 1 if kind == "paths" else 0
        mark = Mark(row, column, str(depth) if depth >= 0 else "!")
        steps.append(Step((mark,), str((row, column)), undo))
        standing = depth
    return Film.of(ground, steps, "", {"#": "wall", ".": "open"})


def read_last_run(folder: Path) -> LastRun | None:
    """Return None for the first release's results, and before a run has finished."""
    try:
        stored = json.loads((folder / _LAST_RUN).read_bytes())
        if stored["format"] > FORMAT:
            raise UserError(f"{folder} was written by a newer gridwalk. Upgrade this one.")
        for entry in stored["entries"]:
            entry["account"] = entry["standing"]
        return msgspec.convert(stored, LastRun)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError, RecursionError, msgspec.ValidationError):
        raise UserError(f"{folder / _LAST_RUN} is damaged. Run `gridwalk grade` again.") from None


def grades_from_csv(folder: Path) -> list[StudentGrade]:
    """The first release kept no record of a run, so its grades.csv stands for one."""
    path = folder / "grades.csv"
    try:
        with path.open(encoding="utf-8-sig", newline="") as table:
            return [_grade_from_csv(row) for row in csv.DictReader(table)]
    except FileNotFoundError:
        raise UserError(f"No run has finished in {folder}. Run `gridwalk grade` first.") from None
    except (ValueError, KeyError, AttributeError, csv.Error):
        raise UserError(f"{path} was changed or is damaged. Run `gridwalk grade` again.") from None


def _grade_from_csv(row: dict[str, str]) -> StudentGrade:
    total, penalty, change = (float(row[k] or 0) for k in ("total", "late_penalty", "adjustment"))
    earned = total + penalty - change
    return StudentGrade(
        row["student"].removeprefix("'"),
        row["name"].removeprefix("'"),
        total=total if row["total"] else None,
        notes=(row["note"],) if row["note"] else (),
        account=Account(100 * penalty / earned if earned > 0 else 0, Adjustment(change)),
        fingerprint=None if row["total"] else "",
    )


def kept_files(folder: Path, grade: StudentGrade) -> tuple[Files, list[str]]:
    """The student's files in work/, and a note on each that is no longer as it was graded."""
    files, notes = Files(), []
    attachments: dict[str, bytes] = {}
    for kept in grade.files:
        path, stored = folder / kept.saved, unlimited(folder) / kept.saved
        if not stored.is_file():
            notes.append(f"{path} is gone. `gridwalk grade` writes it again.")
            continue
        data = stored.read_bytes()
        (attachments if kept.attached else files)[kept.path] = data
        if digest(data) != kept.digest:
            notes.append(f"{path} was changed after it was graded.")
    files.uploads = {kept.path: kept.upload for kept in grade.files if not kept.attached}
    files.attachments, files.others = attachments, tuple(attachments)
    return files, notes
