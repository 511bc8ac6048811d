"""How an exercise's search is replayed: on which input, and what each step draws."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import UserError
from grader.model.answers import written
from grader.model.observation import Fault, Observation, Position
from grader.model.picture import Film, Mark, Step, WrongStep
from grader.model.trial import Arguments, Case, Trial, Unusable

# The options that a student gave to `gridwalk show`, a notebook's `replay` or the drawing board.
Options = Mapping[str, Any]
Tell = Callable[[str], None]  # shows a remark under the replay

_MOST_ITEMS = 500
_ITEMS_IN_A_LINE = 10
_EXAMPLE_STEPS = 10  # about as many as can be followed at a glance
_EXAMPLE_LETTERS = 400


class Comparison(NamedTuple):
    """A right search on a student's input, and how the student's answer compares with it."""

    film: Film | None
    outcome: str  # how the right search ended
    is_right: bool | None  # None if the right search did not end within the replay's steps
    complaint: str = ""  # what is wrong with the answer, if it is wrong
    steps: tuple[int, int] | None = None  # the fewest and the most that are right, if known


def with_steps(trial: Trial, positions: Iterable[Position]) -> Trial:
    """Return a trial of the same input with these steps, cut off at its budget, and no answer."""
    most = trial.case.budget
    trace = tuple(islice(positions, most + 1))
    fault = Fault("runaway") if len(trace) > most else None
    seen = Observation(None, len(trace[:most]), fault, trace[:most])
    return replace(trial, seen=seen, answer=Unusable())


class Replay:
    """Set an exercise's `replay` to one of these. A slip in it never costs a student points.

    As it stands, it draws the function's first argument as a row of items, and marks the index,
    or the two indices, that each step gives to `steps.count`. Override `film` to draw otherwise.
    """

    advice = (  # for a student whose steps cannot be drawn
        "pass the index of each item to `steps.count(index)`. "
        f"A row is drawn if it has from 1 to {_MOST_ITEMS} items."
    )
    examples: tuple[Options, ...] = ({},)  # for which a handout has the right search too
    sample_options = ""  # keyword arguments for a notebook's `replay`, as they are typed
    file_option = ""  # the option that a text file stands for, as in `gridwalk show ID FILE`
    drawing_board: Path | None = None  # the script with which the site edits `sketch`
    complaint_says_why = False  # if so, a failure's message does not repeat the wrong step

    def arguments(self, options: Options, cases: Sequence[Case], tell: Tell) -> Arguments:
        """Return the input that `options` ask for, or an example. Raises UserError."""
        if options:
            raise UserError(f"This exercise's replay takes no {' or '.join(options)}.")

        def awkwardness(case: Case) -> tuple[bool, bool, int]:
            long = len(case.id) > _EXAMPLE_LETTERS
            return long, case.origin == "drawn", abs(case.steps[1] - _EXAMPLE_STEPS)

        return min(cases, key=awkwardness).arguments

    def sketch(self, cases: Sequence[Case]) -> Options:
        """Return the options that the site's drawing board starts from."""
        return {}

    def suits_a_quiz(self, arguments: Arguments) -> bool:
        """Return whether this input is clear at a glance, with no trap that a check needs."""
        return True

    def film(self, trial: Trial) -> Film | None:
        """Return what each step draws. The call may have crashed, and nothing may be expected."""
        items = trial.arguments[0]
        counted = [index for position in trial.positions for index in position]
        if not 0 < len(items) <= _MOST_ITEMS or not counted:
            return None
        labels = [item if isinstance(item, str) else written(item) for item in items]
        width = min(len(items), _ITEMS_IN_A_LINE)
        ground = []
        for first in range(0, len(items), width):
            line = labels[first : first + width]
            padding = [""] * (width - len(line))
            ground += [line + padding, ["."] * len(line) + padding]

        def step(number: int, indices: Sequence[int]) -> Step:
            inside = [index for index in indices if 0 <= index < len(items)]
            marks = (Mark(2 * (index // width) + 1, index % width, str(number)) for index in inside)
            words = (
                f"index {i}, which {f'holds {labels[i]}' if i in inside else 'is outside the row'}"
                for i in indices
            )
            return Step(tuple(marks), ", and ".join(words))

        steps = (step(number, indices) for number, indices in enumerate(trial.positions, 1))
        legend = "The number under an item is the latest step that counted it."
        return Film.of(ground, steps, legend, {".": "open", "": "off"})

    def right_film(self, right: Trial, student: Trial) -> Film | None:
        """Return the film of the solution's search, to be shown beside the student's."""
        return self.film(right)

    def compare(self, trial: Trial) -> Comparison | None:
        """Check a search without the solution, for an input that a handout has no recording of.

        Students can read this, so it should tell whether an answer is right, and return none.
        """
        return None

    def supplied(self, arguments: Arguments) -> Sequence[str]:
        """Return the helpers of which the driver hands in its own version for this input."""
        return ()

    def wrong_step(self, trial: Trial) -> WrongStep | None:
        """Return the first step that no right search takes, if known. It may raise TooCostly."""
        return None
