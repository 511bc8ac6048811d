"""The child that serves a job in WebAssembly. It also reports what it had to do without."""

from typing import Any

from grader.sandbox.inside.child import Child
from grader.sandbox.wasm.guest import lacks, threads


class Guest(Child):
    def report(self, **outcome: Any) -> None:
        if "fault" in outcome:
            threads.note_the_unfinished()
        if lacks.asked_for:
            outcome["unavailable"] = lacks.asked_for[0]
        super().report(**outcome)

    def fail(self, error: BaseException) -> None:
        lacks.note_an_overflow(error)
        super().fail(error)
