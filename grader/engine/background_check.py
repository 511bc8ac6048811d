"""One check of `gridwalk watch`, in the background: the exercise in hand first, then the rest."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.engine.checking import grading_of, proven, threads
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.model.result import ExerciseResult, Result
from grader.sandbox.runner import Runner
from grader.spec.course import Course


@dataclass(frozen=True)
class Standing:
    """What one check knows so far."""

    current: ExerciseResult | None = None
    searched: bool = False  # for a mend of the current exercise
    result: Result | None = None  # of all the exercises
    texts: Mapping[str, Sequence[str]] | None = None  # of each exercise's definitions
    turned_to: str | None = None  # the exercise that was edited, told before its slow verdict
    problem: str = ""  # why the work could not be read


@dataclass(frozen=True)
class Check:
    course: Course
    path: Path
    ids: Sequence[str]
    runner: Runner  # closing it cancels the check
    tell: Callable[["Check", Standing | Exception], None]

    def start(self, id: str | None, before: Standing) -> None:
        threading.Thread(target=self._run, args=(id, before), daemon=True).start()

    def _run(self, id: str | None, before: Standing) -> None:
        try:
            self._check(grading_of(self.course, self.path, self.runner), id, before)
        except UserError as error:
            self.tell(self, Standing(problem=str(error)))
        except Exception as error:  # for the thread that listens to raise
            self.tell(self, error)

    def _check(self, grading: Grading, id: str | None, before: Standing) -> None:
        homes = grading.submission.homes
        texts = {n: [s.source for s in homes[n].versions(n)] for n in self.ids if n in homes}
        edited = [n for n in texts if before.texts and texts[n] != before.texts.get(n)]
        if len(edited) == 1 and edited[0] != id:
            id = edited[0]
            self.tell(self, Standing(texts=texts, turned_to=id))
        unfinished = (n for n in self.ids if grading.verdict(n).status != "passed")
        id = id or next(unfinished, self.ids[-1])
        verdict = grading.result([id])
        standing = Standing(verdict[id], texts=texts)
        self.tell(self, standing)
        standing = replace(standing, current=proven(grading, verdict)[id], searched=True)
        self.tell(self, standing)
        self.tell(self, replace(standing, result=grading.result(self.ids, threads())))
