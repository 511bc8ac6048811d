"""Python's errors, and what it does in silence, in plain words that fit any exercise."""

import re
import sys
from importlib import import_module

from grader.model.observation import Fault, Notice
from grader.model.trial import Trial

# The first pattern that is found in the message counts. Its groups fill the sentence.
_SENTENCES = {
    r"NotImplementedError": "it reaches a `raise NotImplementedError`. Remove that line, or write "
    "that function first.",
    r"UnboundLocalError.*?'(\w+)'": "`{0}` is read before this call has given it a value. A name "
    "that a function assigns to anywhere is that function's own, unless it is declared `nonlocal` "
    "or `global`. Is an outer `{0}` meant, or was the line that sets it skipped?",
    r"NameError.*?'(\w+)'": "nothing is called `{0}` when this line runs. Is it a typo, a missing "
    "import, or a variable of another function?",
    r"ModuleNotFoundError": "it imports a module that is not in the standard library, which is "
    "all that it can use.",
    r"ImportError": "the module does not have what this line imports from it. Check the spelling.",
    r"EOFError": "it waits for input. Nobody types while it is graded: all it needs is in its "
    "arguments.",
    r"PermissionError": "graded code cannot use files, the network or other processes, and no "
    "exercise needs to.",
    r"deque\.pop\(\) takes no": "a deque's `pop` takes no position, as a list's does. `pop()` "
    "takes from the right end, and `popleft()` from the left.",
    r"'list' object has no attribute '(popleft|appendleft)'": "this is a list, and only a "
    "`collections.deque` has `{0}`.",
    r"unhashable type: 'list'": "a list is used with a set, or as a key. Only what cannot change "
    "can go there: a tuple such as `(1, 2)`, but not the list `[1, 2]`. Where is this one made?",
    r"unhashable type: '(\w+)'": "a {0} is used as an item of a set, or as a key. Only what cannot "
    "change can go there, such as a number, a tuple or a frozenset.",
    r"indices must be.*tuple|index must be.*tuple": "a whole tuple is used as one index. Rows "
    "inside a sequence take two, one after the other: `rows[r][c]`, not `rows[r, c]`.",
    r"ind(?:ices|ex) must be.*float|'float' object cannot be interpreted": "a float is used where "
    "a whole number is needed. `/` always gives a float, and `//` does not.",
    r"ind(?:ices|ex) must be.*not '?(\w+)": "a value of type {0} is used as an index, where a "
    "whole number is needed. A `for` loop gives the items themselves, not their positions.",
    r"not supported between.*NoneType": "None is compared by size, and it has none. Does a best "
    "so far begin as None, or does a function return nothing? Deal with that case first.",
    r"not supported between instances of '(\w+)' and '(\w+)'": "values of type {0} and {1} are "
    "compared with < or >, which Python cannot do. Sorting, `min` and `max` compare too.",
    r"during iteration": "a collection is changed inside the loop that runs over it. Build the "
    "new one apart.",
    r"NoneType": "a value on this line is None, and is used as if it were something more. Where "
    "does it come from? It may be an argument, the result of a method such as `append`, `add` or "
    "`sort`, or that of a function that ends without a `return`.",
    r"cannot unpack non-iterable (\w+)": "one {0} is unpacked into several names. Was a pair "
    "taken apart earlier? `list(pair)`, `deque(pair)` and `extend(pair)` all do that.",
    r"too many values to unpack \(expected (\d+)": "the value has more items than the {0} names "
    "that it is unpacked into. Where is it made? Note that `+` joins tuples, and does not add up "
    "their items.",
    r"not enough values to unpack \(expected (\d+), got (\d+)": "{0} names are to be filled from "
    "a value of length {1}. Is every such value made in the same shape?",
    r"'int' object is not subscriptable": "a number is indexed, as if it held a row or a pair. Is "
    "there one `[...]` too many? A size such as `(3, 4)` is two numbers, not a table.",
    r"'(set|frozenset|generator|dict_\w+|map|filter|zip)' object is not subscriptable": "a {0} is "
    "indexed, but it has no positions. Loop over it, or make a list of it.",
    r"'(?:function|method|builtin_function_or_method)'": "a function is used as a value, without "
    "being called. A call needs round brackets after the name.",
    r"'(\w+)' object is not subscriptable": "a value of type {0} is indexed, and has no items.",
    r"'(\w+)' (?:object )?is not (?:iterable|a container)": "a single {0} is used where a "
    "collection is needed, as by `for`, `in`, `sum` or `set`.",
    r"object of type '(\w+)' has no len": "`len` is asked of a value of type {0}, which has no "
    "length. What only yields its items has to be made a list first.",
    r"'(\w+)' object is not callable": "a value of type {0} is called like a function. Does a "
    "variable have the name of a function, or are round brackets used for square ones?",
    r"'(\w+)' object (?:does not|doesn't) support item": "it tries to change an item of a {0}, "
    "which does not allow that. Make a new value, or keep the changes in a list or a set.",
    r"'(\w+)' object cannot be interpreted as an integer": "a value of type {0} is given where "
    "one whole number is needed, as by `range`. Is its length meant, or one of its items?",
    r"'dict' object has no attribute 'add'": "this is a dict, which has no `add`. `{{}}` makes an "
    "empty dict, and `set()` an empty set.",
    r"'(\w+)' object has no attribute '(\w+)'": "the value is of type {0}, which has no `{1}`. Is "
    "it the type that you meant? A list grows by `append`, a set by `add`, and a tuple not at all.",
    r"has no attribute '(\w+)'": "there is no `{0}` in what stands before the dot. Check the "
    "spelling, and what was imported.",
    r"(\w+)\(\) missing \d+ required.*?: (.*)": "`{0}` is called with too few arguments: it gets "
    "nothing for {1}.",
    r"(\w+)\(\) takes (?:exactly )?one argument \(([2-9])": "`{0}` takes one argument, and is "
    "given {1}. To hand over a tuple as one, it needs brackets of its own: `{0}((a, b))`.",
    r"(\w+)(?:\(\) takes| expected) .*argument": "`{0}` is called with arguments that it does not "
    "take. Compare the call with its definition or its help.",
    r"(\w+)\(\) got .*argument '(\w+)'": "`{0}` cannot take `{1}` as it is given here. Compare "
    "the call with its definition.",
    r"'(\w+)' is an invalid keyword argument for (\w+)": "`{1}` cannot take `{0}` as it is given "
    "here. Compare the call with its definition.",  # the same, in Python 3.12 and before
    r"unsupported operand type\(s\) for (\S+): '(\w+)' and '(\w+)'": "`{0}` is used between "
    "values of type {1} and {2}, for which it has no meaning. Which is not what you meant?",
    r'can only concatenate (\w+) \(not "(\w+)"': "`+` joins a {0} only to another {0}, and here "
    "gets a value of type {1}. A single item has to be put in a {0} first.",
    r"(min|max)\(\) .*empty": "`{0}` is asked to pick from nothing. What should the answer be "
    "when the collection is empty?",
    r"pop from (?:an )?empty|^Empty": "it takes an item from a collection that is empty by then. "
    "Does the loop stop when nothing is left, and is each item taken out only once?",
    r"IndexError": "an index lies outside its sequence. With n items, the last is at n - 1, and "
    "an empty one has none. Which index is it here, and what should have ruled it out?",
    r"KeyError: (.*)": "the key {0} is asked for, but the dict or set does not hold it at that "
    "moment. `d[key] += 1` and `d[key].append(...)` look the key up too.",
    r"not in (?:list|deque|tuple)": "it looks for, or removes, an item that is not there. Note "
    "that a list never equals a tuple, even with the same items.",
    r"ZeroDivisionError": "it divides by 0, with `/`, `//` or `%`.",
    r"StopIteration": "`next` is asked for an item when there are no more.",
    r"AssertionError": "an `assert` does not hold for this input, which is a valid one.",
}
_RECURSION = (
    "`{0}` is called again and again, each time before the last call has returned. Which case "
    "returns without a further call, and does every call come nearer to it?"
)
_ANY_ERROR = "this line raises {0}, and nothing catches it. Try each of its parts by itself."

_MOST_FACTS = 3
_MISSPELT = "`{0}` looks like a misspelling of `{1}`."
_UNCALLED = "`{0}` is named without `()`, so it is not called"
_KEPT = "so this call starts with what earlier calls left in it."
# By the kind of notice. The earlier kinds are told first.
_FACTS = {
    "misspelt": _MISSPELT,
    "function-as-condition": _UNCALLED + ". A function itself always counts as true.",
    "function-as-statement": _UNCALLED + ", and the line does nothing.",
    "function-compared": _UNCALLED + ": the function is compared, and not its result.",
    "none-as-condition": "`{0}(...)` gives None, because {1}. That None is used as a condition, "
    "where it always counts as false.",
    "lost-update": "only `{1}`'s own `{0}` gets the new value. The caller's `{2}` stays as it was, "
    "because a number, string or tuple cannot be changed in place.",
    "no-eq": "`{0}` objects are compared, and the class has no `__eq__`. So two of them are never "
    "equal, even with the same contents.",
    "function-as-value": _UNCALLED + ": the value is the function, and not its result.",
    "none-returned": "the result of `{0}(...)` is returned. That is None, because {1}.",
    "none-as-value": "the result of `{0}(...)` is used. That is None, because {1}.",
    "never-called": "`{0}` is defined but never called, so none of its lines run.",
    "kept-default": "the default value of `{0}` is made only once, when `{1}` is defined, " + _KEPT,
    "kept-global": "`{0}` is a global variable, " + _KEPT,
    "kept-in-class": "`{0}` belongs to the class and not to one object, " + _KEPT,
    "kept-in-cache": "`{0}` has a cache, " + _KEPT,
}
_CAUSES_OF_A_CRASH = ("misspelt", "function-as-value", "none-returned", "none-as-value")
_FUNCTION_TYPES = (
    "'function'",
    "'method'",
    "function_or_method",
    "function object",
    "method object",
)
_USUAL_MODULES = ("collections", "copy", "functools", "heapq", "itertools", "math", "queue")


def facts(trial: Trial, after_other_calls: bool = False) -> list[str]:
    """Return a sentence for each thing that Python was seen to do and that bears on the failure."""
    noticed = [n for n in trial.seen.noticed if _explains(n, trial, after_other_calls)]
    # One of each kind will do. Of two that could have caused a crash, the later is nearer to it.
    chosen = {(n.kind, n.words if after_other_calls else ()): n for n in noticed}
    told = sorted(chosen.values(), key=lambda notice: [*_FACTS].index(notice.kind))[:_MOST_FACTS]
    sentences = [
        f"at {n.file}, line {n.line}, {_FACTS[n.kind].format(*n.words, '', '', '')}" for n in told
    ]
    crash = in_plain_words(trial.fault) if trial.fault and told and not after_other_calls else ""
    is_told = any(notice.kind in _CAUSES_OF_A_CRASH for notice in told)
    return [crash, *sentences] if crash and not is_told else sentences


def missed_return(trial: Trial, function: str) -> str:
    """Return a sentence if the wrong answer is the None of a function that met no `return`."""
    if trial.fault or trial.raw is not None or trial.right_answer:
        return ""
    for kind, file, line, words in trial.seen.noticed:
        if kind == "no-return" and words == (function,):
            return f"after {file}, line {line}, `{function}` ends without reaching a `return`."
    return ""


def _explains(notice: Notice, trial: Trial, after_other_calls: bool) -> bool:
    if notice.kind not in _FACTS or notice.kind.startswith("kept-") != after_other_calls:
        return False
    gives_none = not trial.fault and trial.raw is None and not trial.right_answer
    match notice.kind:
        case "function-as-value":
            return trial.raised(*_FUNCTION_TYPES) or trial.seen.types[0].endswith(
                ("function", "method")
            )
        case "none-returned":
            return gives_none or trial.raised("NoneType")
        case "none-as-value":
            return trial.raised("NoneType")
        case "never-called":
            return not trial.fault and not trial.steps and not (trial.raw and trial.right_steps)
    # These do not explain why a name is missing.
    return notice.kind == "misspelt" or not trial.raised("NameError", "UnboundLocal", "Module")


def misspelt_import(error: str) -> str:
    """Return a sentence if an import failed on a name that is close to a standard one."""
    from difflib import get_close_matches  # a passing check does without it

    if found := re.search(r"No module named '(\w+)'", error):
        known = [name for name in sys.stdlib_module_names if name != found[1]]
    elif (found := re.search(r"import name '(\w+)' from '(\w+)'", error)) and (
        found[2] in _USUAL_MODULES
    ):
        known = dir(import_module(found[2]))
    else:
        return ""
    spellings = {name.lower(): name for name in sorted(known) if not name.startswith("_")}
    close = get_close_matches(found[1].lower(), spellings, 1, 0.8)
    return _MISSPELT.format(found[1], spellings[close[0]]) if close else ""


def in_plain_words(fault: Fault) -> str:
    """Return a sentence for any exception, and an empty one for other faults."""
    if fault.kind == "recursion" and fault.frames:
        functions = [frame.function for frame in fault.frames if frame.function.isidentifier()]
        return _RECURSION.format(max(functions, key=functions.count, default="lambda"))
    if fault.kind != "crash":
        return ""
    if misspelt := misspelt_import(fault.text):
        return misspelt
    for pattern, sentence in _SENTENCES.items():
        if found := re.search(pattern, fault.text):
            return sentence.format(*found.groups())
    return _ANY_ERROR.format(fault.text.partition(":")[0])
