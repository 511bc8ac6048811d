"""A result in the terminal: the verdict at once, and the rest when the search for a mend ends."""

from collections.abc import Iterable

from grader.cli.console import show
from grader.engine.checking import proven
from grader.engine.scoring import Grading
from grader.feedback.text import Line, after_search, first_to_mend
from grader.model.result import Result


def tell(grading: Grading, result: Result, verdict: Iterable[Line], reveal: bool = False) -> None:
    show(verdict)
    if failure := first_to_mend(result):
        result = proven(grading, result, [failure.id])
    show(after_search(result, reveal))
