"""A result in the terminal: the verdict at once, and the rest when the search for a mend ends."""

from grader.cli.console import show
from grader.engine.checking import proven
from grader.engine.scoring import Grading
from grader.feedback.commands import Commands
from grader.feedback.text import after_search, before_search, first_to_mend
from grader.model.result import Result


def tell(grading: Grading, result: Result, commands: Commands, reveal: bool) -> None:
    show(before_search(result))
    if failure := first_to_mend(result):
        result = proven(grading, result, [failure.id])
    show(after_search(result, commands, reveal))
