"""Mistakes that any exercise can have. FIRST goes before its own rules, and LAST after."""

import re
from collections.abc import Iterable

from grader.spec.mistakes import Evidence, Mistake, Mistakes, every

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
    """it cannot be called with the arguments that its stub takes. Is its `def` line still the
    stub's?"""
    in_the_call = every(e.trials, lambda t: t.fault and not t.fault.frames)
    return in_the_call and every(e.trials, lambda t: t.raised("TypeError") and t.raised("argument"))


@FIRST
def steps_misused(e: Evidence) -> bool:
    """it uses `steps` in a way that `steps` does not allow. It is a counter with one method: call
    `steps.count(...)`, with one argument at most."""
    return every(e.wrong, lambda t: t.raised("'Steps'", "Steps.count"))


def _error(name: str, pattern: str, explanation: str) -> Mistake:
    def always_raised(e: Evidence) -> bool:
        return every(e.wrong, lambda t: t.fault and re.search(pattern, t.fault.text))

    return Mistake(name, explanation, always_raised, names_an_error=True)


_ERRORS = (
    ("calls-a-stub", "NotImplementedError", "it reaches a `raise NotImplementedError`."),
    ("undefined-name", "NameError|UnboundLocalError", "a name is used that has no value there."),
    ("outside-the-standard-library", "ModuleNotFound", "it imports a module that is not there."),
    ("reads-input", "EOFError", "it waits for input, and nobody types while it is graded."),
    ("not-allowed", "PermissionError", "it tries to use files, the network or other processes."),
    ("list-in-a-set", "unhashable type: 'list'", "a list is put in a set, or used as a key."),
    ("indexed-with-a-cell", "indices must be.*tuple", "a whole tuple is used as one index."),
    ("compares-with-none", "not supported between.*NoneType", "None is compared by size."),
    ("changed-while-looping", "during iteration", "a collection is changed in a loop over it."),
)
FIRST.include(_error(*error) for error in _ERRORS)


@FIRST
def prints_instead_of_returning(e: Evidence) -> bool:
    """it prints, but returns nothing. The grader sees only what `return` hands back."""
    return returns_nothing(e) and every(e.traced, lambda t: t.seen.printed and not t.steps)


@FIRST
def returns_nothing(e: Evidence) -> bool:
    """it gives None for every input. Does it end without reaching a `return` with a value? Or does
    it return the result of a method such as `.sort()`, which gives None?"""
    return every(e.trials, lambda t: not t.fault and t.raw is None and not t.steps)


@FIRST
def same_answer_every_time(e: Evidence) -> bool:
    """it gives the same answer for every input that was tried. Where does the input come into
    it?"""
    first = e.trials[0]
    constant = every(
        e.trials, lambda t: not t.fault and (t.raw, t.steps) == (first.raw, first.steps)
    )
    return constant and len(e.trials) > 10 and bool(e.wrong)


@FIRST
def never_counts(e: Evidence) -> bool:
    """the `steps` that it is given counts nothing, so the grader sees no search. Is
    `steps.count(...)` called, with brackets, and on that very counter?"""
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


_NONE_MISUSED = "(?=.*NoneType).*(not (iterable|a container|subscriptable)|non-iterable|has no len)"
LAST.include([_error("none-used-as-a-collection", _NONE_MISUSED, "None is used as a collection.")])


@LAST
def counted_twice(e: Evidence) -> bool:
    """it counts just twice as many steps as it should. Is `steps.count` called in two places, or
    the search run twice with the same counter?"""
    return not e.wrong and every(
        e.failing, lambda t: t.steps % 2 == 0 and t.case.steps[0] <= t.steps // 2 <= t.case.steps[1]
    )


def _stopped_on_a_small_input(e: Evidence, *kinds: str) -> bool:
    return every(e.wrong, lambda t: t.ended_by(*kinds) and t.case.steps[1] < 100)


@LAST
def endless_recursion(e: Evidence) -> bool:
    """calls go deeper and deeper, even on a small input. Which case returns without a further call,
    and does every call come nearer to it?"""
    return _stopped_on_a_small_input(e, "recursion")


@LAST
def endless_loop(e: Evidence) -> bool:
    """it does not come to an end, even on a small input. What has to change for the loop to stop,
    and does every round change it?"""
    return _stopped_on_a_small_input(e, "timeout", "endless")


@LAST
def exits_instead_of_returning(e: Evidence) -> bool:
    """`exit` ends the whole program. To end a search, `return` its answer."""
    return every(e.wrong, lambda t: t.ended_by("exit"))


def with_general(own: Iterable[Mistake]) -> list[Mistake]:
    """Return an exercise's own mistakes among the general ones, in the order of trying."""
    return [*FIRST, *own, *LAST]
