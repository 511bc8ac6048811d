"""Mistakes that any exercise can have. FIRST goes before its own rules, and LAST after."""

import re
from functools import partial

from grader.spec.diagnosis import Evidence, Mistakes, every

FIRST = Mistakes()
LAST = Mistakes()


@FIRST
def state_kept_between_calls(e: Evidence) -> bool:
    """this input passes when it is the first call, and fails after other calls. Something
    survives from one call to the next: a global, a cache, or a default argument such as
    `seen=set()`, which Python makes only once."""
    return e.passes_alone


@FIRST
def wrong_parameters(e: Evidence) -> bool:
    """the function does not take the parameters that its stub has. Copy its `def` line again."""
    return every(e.trials, lambda t: t.raised("TypeError") and t.fault and not t.fault.frames)


@FIRST
def steps_misused(e: Evidence) -> bool:
    """`steps` is not a number or a list. It is a counter with one method: call
    `steps.count(cell)`, with one argument at most."""
    return every(e.wrong, lambda t: t.raised("'Steps'", "Steps.count"))


def _always_raises(pattern: str, e: Evidence) -> bool:
    return every(e.wrong, lambda t: t.fault and re.search(pattern, t.fault.text))


# These only give a name. The words are those that `python_errors` has for the exception.
for _name, _pattern in {
    "calls-a-stub": "NotImplementedError",
    "undefined-name": "NameError|UnboundLocalError",
    "outside-the-standard-library": "ModuleNotFoundError",
    "reads-input": "EOFError",
    "not-allowed": "PermissionError",
    "list-in-a-set": "unhashable type: 'list'",
    "indexed-with-a-cell": "indices must be.*(tuple'|not tuple)",
    "compares-with-none": "not supported between.*NoneType",
    "changed-while-looping": "during iteration",
}.items():
    FIRST.add(_name, "", partial(_always_raises, _pattern))


@FIRST
def prints_instead_of_returning(e: Evidence) -> bool:
    """it prints, but returns nothing. The grader sees only what `return` hands back."""
    return returns_nothing(e) and every(e.traced, lambda t: t.seen.printed and not t.steps)


@FIRST
def returns_nothing(e: Evidence) -> bool:
    """it gives None for every input. Either it ends without reaching a `return` with a value, or
    it returns the result of a method such as `.sort()`, which works in place and gives None."""
    return every(e.trials, lambda t: not t.fault and t.raw is None and not t.steps)


@FIRST
def same_answer_every_time(e: Evidence) -> bool:
    """it gives the same answer whatever the input, so the answer does not come from the input."""
    first = e.trials[0]
    constant = every(
        e.trials, lambda t: not t.fault and (t.raw, t.steps) == (first.raw, first.steps)
    )
    return constant and len(e.trials) > 10 and bool(e.wrong)


@FIRST
def never_counts(e: Evidence) -> bool:
    """the `steps` that it is given counts nothing, so the grader sees no search. Call
    `steps.count(...)` on that very counter, and do not make a new one."""
    return not e.wrong and e.counts_like(lambda t: 0)


@FIRST
def none_for_empty(e: Evidence) -> bool:
    """when there is nothing to list it returns None. The answer is then empty, not missing."""
    gives_none = every(e.wrong, lambda t: not t.fault and t.raw is None)
    return gives_none and e.wrong_just_when(lambda t: t.expected == ())


@LAST
def answer_never_returned(e: Evidence) -> bool:
    """it searches, but gives None for every input. Check that every way out returns a value."""
    return bool(e.wrong) and every(e.trials, lambda t: not t.fault and t.raw is None)


_NONE_MISUSED = "(?=.*NoneType).*(not iterable|non-iterable|has no len|not subscriptable)"
LAST.add("none-used-as-a-collection", "", partial(_always_raises, _NONE_MISUSED))


@LAST
def counted_twice(e: Evidence) -> bool:
    """every step is counted twice: `steps.count` is called in two places, or the search is run
    twice with the same counter."""
    return not e.wrong and every(
        e.failing, lambda t: t.steps % 2 == 0 and t.case.steps[0] <= t.steps // 2 <= t.case.steps[1]
    )


def _stopped_on_a_small_input(e: Evidence, *kinds: str) -> bool:
    return every(e.wrong, lambda t: t.ended_by(*kinds) and t.case.steps[1] < 100)


@LAST
def endless_recursion(e: Evidence) -> bool:
    """a function keeps calling itself. Every call has to come nearer to a case that returns."""
    return _stopped_on_a_small_input(e, "recursion")


@LAST
def endless_loop(e: Evidence) -> bool:
    """a loop never ends. What has to change for it to stop, and does every round change it?"""
    return _stopped_on_a_small_input(e, "timeout", "endless")


@LAST
def exits_instead_of_returning(e: Evidence) -> bool:
    """`exit` ends the whole program. To end a search, `return` its answer."""
    return every(e.wrong, lambda t: t.ended_by("exit"))
