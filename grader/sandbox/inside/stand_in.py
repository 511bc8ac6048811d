"""A right helper in the place of a student's wrong one."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

Namespace = dict[str, Any]

_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "set": set,
    "frozenset": frozenset,
    "tuple": tuple,
    **dict.fromkeys(("generator", "list_iterator", "filter", "map"), iter),
}


def stand_in_for(
    name: str,
    reference: Any,
    types: tuple[str, str],
    theirs: Namespace,
    used: set[str],
) -> Callable[..., Any]:
    """It takes the calls that the student's own one takes, and answers in its types."""
    original, (collection, item) = theirs.get(name), types
    collect = _COLLECTIONS.get(collection, list)

    def stand_in(*arguments: Any, **keywords: Any) -> Any:
        used.add(name)
        if reference is None:
            raise NotImplementedError(name)
        if keywords or len(arguments) != reference.__code__.co_argcount:
            usual = _usual_arguments(reference, original, arguments, keywords)
            if usual is None:
                return (original or reference)(*arguments, **keywords)
            arguments = usual
        answer = reference(*arguments)
        if type(answer) is not list:
            return answer
        if make := list if item == "list" else getattr(theirs.get(item), "_make", None):
            answer = map(make, answer)
        return collect(answer)

    for attribute in ("cache_clear", "cache_info"):
        if hasattr(original, attribute):
            setattr(stand_in, attribute, getattr(original, attribute))
    return stand_in


def _usual_arguments(
    reference: Any, theirs: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[Any, ...] | None:
    """A call to their helper, whose parameters may be renamed or more, as one to the reference.

    None if an extra argument asks for something other than its default.
    """
    count = reference.__code__.co_argcount
    for function in (reference, theirs):
        with suppress(TypeError, ValueError):
            parameters = _signature(function)
            given = list(parameters.bind(*arguments, **keywords).arguments.items())
            if all(value == parameters.parameters[name].default for name, value in given[count:]):
                return tuple(value for _, value in given[:count])
    return None


@cache
def _signature(function: Any) -> Any:
    import inspect  # slow to import, and seldom needed

    return inspect.signature(function)
