"""Mistakes that any exercise can have. FIRST goes before its own rules, and LAST after."""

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


@FIRST
def calls_a_stub(e: Evidence) -> bool:
    """it reaches a `raise NotImplementedError`. Remove that line, or write that function first."""
    return every(e.wrong, lambda t: t.raised("NotImplementedError"))


@FIRST
def undefined_name(e: Evidence) -> bool:
    """a name is used that has no value there. Look for a typo, a missing import, or an outer
    variable that an inner function assigns without `nonlocal`."""
    return every(e.wrong, lambda t: t.raised("NameError", "UnboundLocalError"))


@FIRST
def outside_the_standard_library(e: Evidence) -> bool:
    """it imports a module that is not in the standard library, which is all that it can use."""
    return every(e.wrong, lambda t: t.raised("ModuleNotFoundError"))


@FIRST
def reads_input(e: Evidence) -> bool:
    """it calls `input()`. Nobody types while it is graded: all it needs is in its arguments."""
    return every(e.wrong, lambda t: t.raised("EOFError"))


@FIRST
def not_allowed(e: Evidence) -> bool:
    """graded code cannot use files, the network or other processes, and no exercise needs to."""
    return every(e.wrong, lambda t: t.raised("PermissionError"))


@FIRST
def list_in_a_set(e: Evidence) -> bool:
    """a list is put in a set, or used as a key. Only things that cannot change can go there,
    which is why cells are tuples. If a helper of yours gives cells as lists, have it give
    tuples."""
    return every(e.wrong, lambda t: t.raised("unhashable type: 'list'"))


@FIRST
def indexed_with_a_cell(e: Evidence) -> bool:
    """a whole cell is used as one index. A grid takes two: first the row, then the column."""
    return every(e.wrong, lambda t: t.raised("indices must be") and t.raised("tuple'", "not tuple"))


@FIRST
def compares_with_none(e: Evidence) -> bool:
    """a number is compared with None, as when the best so far is None until a first one is
    found. Deal with that case first."""
    return every(e.wrong, lambda t: t.raised("not supported between") and t.raised("NoneType"))


@FIRST
def changed_while_looping(e: Evidence) -> bool:
    """a collection is changed inside the loop that runs over it. Build the new one apart."""
    return every(e.wrong, lambda t: t.raised("during iteration"))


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


@LAST
def none_used_as_a_collection(e: Evidence) -> bool:
    """a value is None where a collection is needed. Methods such as `.add()` and `.append()` give
    None, and so does a function that ends without a `return`."""
    misuses = ("not iterable", "non-iterable", "has no len", "not subscriptable")
    return every(e.wrong, lambda t: t.raised("NoneType") and t.raised(*misuses))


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
