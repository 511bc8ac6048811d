"""Inspect the student's variables during a traced run, to explain a failure with them.

A fact needs both the syntax of a line and the values that it met. `spec.python_errors` has the
sentence for each kind of fact, and says which failures it explains.
"""

import ast
import re
import reprlib
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from itertools import islice
from types import BuiltinMethodType, FrameType, FunctionType, MethodType, ModuleType, TracebackType
from typing import Any

from grader.sandbox.inside.steps import Steps

Place = tuple[str, int]  # a file and a line
Lines = Mapping[Place, str]  # the student's code
Names = Mapping[str, Any]
Fact = tuple[str, str, int, tuple[str, ...]]  # its kind, its place, and the words for its sentence
Found = tuple[str, ...] | None  # a kind and its words, or () if the line has proved harmless

_MOST_NAMES = 6
_LONGEST_VALUE = 70
_MOST_EVENTS = 3000
_MOST_VISITS = 40  # to one line
_MOST_ITEMS = 30
_COLLECTIONS = (list, tuple, deque, set, dict)
_USUAL_MODULES = ("collections", "copy", "functools", "heapq", "itertools", "math", "queue")
_IN_PLACE = {"sort", "reverse", "append", "appendleft", "extend", "insert", "remove", "add"}
_IN_PLACE |= {"discard", "update", "clear"}
_VARIABLE = re.compile(r"""#.*|"[^"]*"|'[^']*'|(?<![\w.])([^\W\d]\w*)""")


class _Brief(reprlib.Repr):
    """A short repr that calls no `__repr__` of the student's, so it cannot hang."""

    def repr_instance(self, value: Any, level: int) -> str:
        if value is None or type(value) in (bool, float, range):
            return repr(value)
        for kind in (dict, tuple, list, set):
            if isinstance(value, kind):
                return self.repr1(kind(value), level)
        return f"<{type(value).__name__}>"


def _brief(value: object) -> str:
    text = _Brief().repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."


def values_at_crash(entry: TracebackType | None, lines: Lines) -> list[tuple[str, str]]:
    """Return the names and values of the variables on the student's last line in a traceback."""
    line, frame = "", None
    while entry is not None:
        if text := lines.get((entry.tb_frame.f_code.co_filename, entry.tb_lineno)):
            line, frame = text, entry.tb_frame
        entry = entry.tb_next
    if frame is None:
        return []
    known = {n: v for n, v in frame.f_globals.items() if n not in frame.f_code.co_varnames}
    known.update(frame.f_locals)
    values = []
    for name in dict.fromkeys(_VARIABLE.findall(line)):
        if name in known and is_data(known[name]):
            with suppress(Exception):
                values.append((name, _brief(known[name])))
    return values[:_MOST_NAMES]


def is_data(value: object) -> bool:
    return not callable(value) and not isinstance(value, ModuleType | Steps)


def attributes(value: object) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def misspelling(error: BaseException, syntax: "Syntax") -> Fact | None:
    """Return the name that an error could not find, with a close one that was there."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    if not (entry and isinstance(error, NameError | AttributeError) and (name := error.name)):
        return None
    frame, place = entry.tb_frame, (entry.tb_frame.f_code.co_filename, entry.tb_lineno)
    if place not in syntax.place.values():
        return None
    homes: Iterable[object]
    if isinstance(error, AttributeError):
        known = {*dir(type(error.obj)), *attributes(error.obj)}
        homes = (*_COLLECTIONS, str)
    else:
        is_called = any(getattr(call.func, "id", "") == name for call in syntax.calls)
        known = {*frame.f_locals, *frame.f_globals, "True", "False", "None"}
        known.update(frame.f_builtins if is_called else ())
        homes = map(import_module, _USUAL_MODULES)
    # A name that exists elsewhere is spelt right: the slip is one of type, import or scope.
    if name in sys.stdlib_module_names or any(hasattr(home, name) for home in homes):
        return None
    from difflib import get_close_matches  # slow to import, and seldom needed

    spellings = {each.lower(): each for each in sorted(known - {name}) if each[0] != "_"}
    if not (close := get_close_matches(name.lower(), spellings, 1, 0.75)):
        return None
    other = spellings[close[0]]
    match syntax.named(other):
        case [ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) as only]:
            if len(syntax.named(name)) > 1:  # so the spelling that is set and never read is odd
                return "misspelt", *syntax.place[only], (other, name)
    return None if syntax.defines(name) else ("misspelt", *place, (name, other))


def kept_state(modules: Mapping[str, Any]) -> dict[Fact, object]:
    """Describe all that the student's modules keep from call to call, each under its own fact."""
    state: dict[Fact, object] = {}
    for module, statements in modules.items():
        names = attributes(sys.modules.get(module))
        defined: set[str] = set()
        for file, first, source in reversed(statements):
            with suppress(Exception):
                for node in ast.parse(source).body:
                    if isinstance(node, ast.FunctionDef | ast.ClassDef):
                        if node.name in defined:
                            continue  # a later definition has replaced this one
                        defined.add(node.name)
                    for line, kind, words, value in _kept_by(node, names, ""):
                        state[kind, file, first - 1 + line, words] = _contents(value)
    return dict(sorted(state.items(), key=lambda item: item[0][1:3]))


def _kept_by(
    node: ast.stmt, names: Names, owner: str
) -> Iterator[tuple[int, str, tuple[str, ...], object]]:
    match node:
        case ast.Assign([ast.Name(name), *_]) | ast.AnnAssign(ast.Name(name)) if name in names:
            kind = "kept-in-class" if owner else "kept-global"
            yield node.lineno, kind, (owner + name,), names[name]
        case ast.ClassDef(name=name):
            for part in node.body:
                yield from _kept_by(part, attributes(names[name]), f"{name}.")
        case ast.FunctionDef(name=name):
            if hasattr(function := names[name], "cache_info"):
                yield node.lineno, "kept-in-cache", (name,), function.cache_info().currsize
            defaults = getattr(function, "__defaults__", None) or ()
            for parameter, value in zip(node.args.args[::-1], defaults[::-1], strict=False):
                yield node.lineno, "kept-default", (parameter.arg, name), value
            for statement in node.body:
                for each in statement.names if isinstance(statement, ast.Global) else ():
                    yield statement.lineno, "kept-global", (each,), names.get(each)


def _contents(value: Any, depth: int = 3) -> object:
    """Return a value's contents in a form that compares without running the student's code."""
    if isinstance(value, _COLLECTIONS) and depth:
        items = value.values() if isinstance(value, dict) else value
        return len(value), [_contents(item, depth - 1) for item in islice(items, _MOST_ITEMS)]
    held = attributes(value) if depth and is_data(value) else {}
    return _contents(held, depth) if held else _brief(value)


class Syntax:
    """The nodes of the student's code, and those of each line that are worth a look."""

    def __init__(self, modules: Mapping[str, Any]) -> None:
        self.parent: dict[ast.AST, ast.AST] = {}
        self.place: dict[ast.AST, Place] = {}
        for file, first, source in (each for module in modules.values() for each in module):
            with suppress(SyntaxError, ValueError, RecursionError):
                for node in ast.walk(ast.parse(source)):
                    self.parent.update(dict.fromkeys(ast.iter_child_nodes(node), node))
                    if isinstance(node, ast.stmt | ast.expr | ast.arg):
                        self.place[node] = file, first - 1 + node.lineno
        self.functions = [node for node in self.place if isinstance(node, ast.FunctionDef)]
        self.calls = [node for node in self.place if isinstance(node, ast.Call)]
        self.returning = {
            (file, line + below)
            for node, (file, line) in self.place.items()
            # A `return` may leave by way of a `finally`, or of the line of a `with`.
            if isinstance(node, ast.Return | ast.Try | ast.With | ast.Lambda)
            for below in range((node.end_lineno or 0) - node.lineno + 1)
        }
        self.on_line: dict[Place, list[ast.AST]] = {}
        defined = {function.name for function in self.functions}
        for node, place in self.place.items():
            is_call = isinstance(above := self.parent[node], ast.Call) and above.func is node
            named = isinstance(node, ast.Attribute) or getattr(node, "id", None) in defined
            if (named and not is_call) or isinstance(node, ast.Call | ast.Compare | ast.AugAssign):
                self.on_line.setdefault(place, []).append(node)

    def function_of(self, node: ast.AST) -> ast.AST:
        while node in self.parent and not isinstance(node, ast.FunctionDef):
            node = self.parent[node]
        return node

    def named(self, name: str) -> list[ast.AST]:
        """Return each node that reads, sets or defines a variable or attribute of this name."""
        fields = ("id", "attr", "arg", "name")
        return [node for node in self.place if any(getattr(node, f, "") == name for f in fields)]

    def defines(self, name: str) -> bool:
        return not all(isinstance(getattr(n, "ctx", None), ast.Load) for n in self.named(name))

    def reads(self, name: str, within: ast.AST) -> list[ast.Name]:
        names = (node for node in ast.walk(within) if isinstance(node, ast.Name))
        return [node for node in names if node.id == name and isinstance(node.ctx, ast.Load)]

    def is_condition(self, node: ast.AST, through: tuple[type, ...] = (ast.Not,)) -> bool:
        above = self.parent[node]
        if isinstance(getattr(above, "op", None), through):
            return self.is_condition(above, through)
        return getattr(above, "test", None) is node or node in getattr(above, "ifs", ())

    def never_called(self, exercise: str) -> Iterator[Fact]:
        """Yield each helper inside the exercise's function whose name nothing reads."""
        read = {node.id for node in self.place if isinstance(node, ast.Name)}
        for helper in self.functions:
            is_inner = getattr(self.parent[helper], "name", "") == exercise
            if is_inner and helper.name not in read and not helper.decorator_list:
                yield "never-called", *self.place[helper], (helper.name,)

    def loop_around(self, file: str, lines: set[int]) -> int | None:
        """Return the line of the innermost loop that holds all these lines."""
        around = [
            first
            for node, (home, first) in self.place.items()
            if isinstance(node, ast.While | ast.For) and home == file
            if first <= min(lines) and max(lines) - first <= (node.end_lineno or 0) - node.lineno
        ]
        return max(around, default=None)


class Watch:
    """A trace function for one call. With `fuel`, it stops the call after so many lines."""

    def __init__(self, syntax: Syntax, fuel: int, stop: Callable[[FrameType], None]) -> None:
        self.facts: dict[ast.AST, Fact | None] = {}  # None where the run has shown it harmless
        self.loop: Fact | None = None
        self.ending: Fact | None = None  # if the outermost function met no `return`
        self._syntax, self._fuel, self._stop = syntax, fuel, stop
        self._files = {file for file, _ in syntax.place.values()}
        self._events = 0
        self._visits: Counter[Place] = Counter()
        self._late_lines: dict[FrameType, set[int]] = {}  # of the frames that have not returned

    def __enter__(self) -> None:
        sys.settrace(self._on_event)

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)

    def _on_event(self, frame: FrameType, event: str, _: object) -> Any:
        self._events += 1
        place = frame.f_code.co_filename, frame.f_lineno
        if self._events > max(self._fuel, _MOST_EVENTS):
            sys.settrace(None)
            if self._fuel:
                self._find_loop(frame)
                self._stop(frame)
        if place[0] not in self._files:
            return None
        if event == "line" and place[1]:
            self._visits[place] += 1
            if self._visits[place] <= _MOST_VISITS:
                self._look(frame, place)
            if self._fuel and self._events > self._fuel // 2:
                self._late_lines.setdefault(frame, set()).add(place[1])
        elif (
            event == "return"
            and frame.f_back
            and frame.f_back.f_code.co_filename not in self._files
        ):
            has_return = place in self._syntax.returning or not place[1]
            self.ending = None if has_return else ("no-return", *place, (frame.f_code.co_name,))
        return self._on_event

    def _find_loop(self, innermost: FrameType) -> None:
        """Find the loop that the second half of the run never left."""
        frame: FrameType | None = innermost
        while frame:
            if lines := self._late_lines.get(frame):
                file = frame.f_code.co_filename
                line = self._syntax.loop_around(file, lines)
                self.loop = ("loop", file, line, (frame.f_code.co_name,)) if line else None
            frame = frame.f_back

    def _look(self, frame: FrameType, place: Place) -> None:
        for node in self._syntax.on_line.get(place, ()):
            is_settled = node in self.facts and not self.facts[node]
            if is_settled or (self._visits[place] > 1 and not isinstance(node, ast.Compare)):
                continue
            with suppress(Exception):  # a value that cannot be read without running code
                found = _fact(node, {**frame.f_globals, **frame.f_locals}, self._syntax)
                if found == ():
                    self.facts[node] = None
                elif found:
                    self.facts.setdefault(node, (found[0], *place, found[1:]))


def _fact(node: ast.AST, names: Names, syntax: Syntax) -> Found:
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            return _never_equal(left, [_value(right, names)], names, syntax)
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
            if type(others := _value(right, names)) in _COLLECTIONS:
                return _never_equal(left, [*islice(others, _MOST_ITEMS)], names, syntax)
        case ast.Call():
            return _none_used(node, names, syntax)
        case ast.AugAssign(ast.Name(name)) if type(names[name]) in (int, float, str, tuple):
            return _lost_update(node, name, syntax)
        case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
            return _not_called(node, names, syntax)
    return None


def _never_equal(left: ast.expr, others: list[Any], names: Names, syntax: Syntax) -> Found:
    one = _value(left, names)
    kind = type(one)
    if kind in (list, tuple) and one:
        twins = [o for o in others if {kind, type(o)} == {list, tuple} and [*o] == [*one]]
        return ("list-and-tuple", _brief(one), _brief(twins[0])) if twins else None
    if any("__eq__" in vars(base) for base in kind.__mro__[:-1]):
        return None
    if not (held := [*map(_brief, attributes(one).values())]):
        return None
    if any(other is one for other in others):
        return ()
    # An object that this function has just made cannot be one that was stored earlier.
    is_new = any(
        getattr(call.func, "id", "") == kind.__name__
        and ast.unparse(left) in map(ast.unparse, getattr(syntax.parent[call], "targets", ()))
        and syntax.function_of(call) is syntax.function_of(left)
        for call in syntax.calls
    )
    for other in others:
        if type(other) is kind:
            theirs = [*map(_brief, attributes(other).values())]
            if theirs == held or (is_new and theirs[:1] == held[:1]):
                return "no-eq", kind.__name__
    return None


def _not_called(node: ast.Name | ast.Attribute, names: Names, syntax: Syntax) -> Found:
    function, above, text = _value(node, names), syntax.parent[node], ast.unparse(node)
    if not isinstance(function, FunctionType | MethodType | BuiltinMethodType):
        return None
    if function.__name__ != text.rpartition(".")[2] or isinstance(above, ast.keyword):
        return None  # a variable that holds a function, or a `key=`
    home = syntax.function_of(node)
    if isinstance(home, ast.FunctionDef) and text in (arg.arg for arg in home.args.args):
        return None  # it was handed in, and may be optional
    if syntax.is_condition(node, (ast.Not, ast.And, ast.Or)):
        return "function-as-condition", text
    if isinstance(above, ast.Expr):
        return "function-as-statement", text
    if isinstance(above, ast.Compare) and not isinstance(above.ops[0], ast.Is | ast.IsNot):
        other = above.comparators[0] if above.left is node else above.left
        is_dispatch = callable(names.get(ast.unparse(other)))
        return None if is_dispatch else ("function-compared", text)
    aliases = {*map(ast.unparse, getattr(above, "targets", ()))}
    is_called_later = any(ast.unparse(call.func) in aliases for call in syntax.calls)
    return None if is_called_later else ("function-as-value", text)


def _none_used(call: ast.Call, names: Names, syntax: Syntax) -> Found:
    above = syntax.parent[call]
    if isinstance(above, ast.Expr):
        return None
    function, why = _value(call.func, names), "it has no `return` with a value"
    if isinstance(function, BuiltinMethodType) and type(function.__self__) in _COLLECTIONS:
        gives_none = function.__name__ in _IN_PLACE
        why = f"it changes the {type(function.__self__).__name__} in place"
    else:
        start = function.__code__.co_filename, function.__code__.co_firstlineno
        gives_none = any(syntax.place[f] == start and _gives_none(f) for f in syntax.functions)
    if not gives_none:
        return None
    tested: list[ast.AST] = [call]
    if isinstance(above, ast.Assign):
        name, home = ast.unparse(above.targets[0]), syntax.function_of(call)
        reads = syntax.reads(name, home)
        if len(reads) + 1 == sum(getattr(node, "id", "") == name for node in ast.walk(home)):
            tested += reads  # nothing else is ever assigned to it
    # `seen.add(x) or y` is an idiom, and `helper(x) or y` is not.
    through = (ast.Not,) if isinstance(function, BuiltinMethodType) else (ast.Not, ast.BoolOp)
    is_tested = any(syntax.is_condition(node, (*through, ast.And)) for node in tested)
    kind = "none-returned" if isinstance(above, ast.Return) else "none-as-value"
    return "none-as-condition" if is_tested else kind, ast.unparse(call.func), why


def _gives_none(function: ast.FunctionDef) -> bool:
    return not isinstance(function.body[-1], ast.Raise) and not any(
        isinstance(node, ast.Yield | ast.YieldFrom) or (isinstance(node, ast.Return) and node.value)
        for node in ast.walk(function)
    )


def _lost_update(update: ast.AugAssign, name: str, syntax: Syntax) -> Found:
    """Find a parameter whose new value goes nowhere, though the caller reads its own afterwards."""
    function = syntax.function_of(update)
    assert isinstance(function, ast.FunctionDef)
    position = [parameter.arg for parameter in function.args.args].index(name)
    calls = [call for call in syntax.calls if getattr(call.func, "id", "") == function.name]
    given = [argument for call in calls for argument in call.args[position : position + 1]]
    is_discarded = all(isinstance(syntax.parent[call], ast.Expr) for call in calls)
    for read in syntax.reads(name, function):
        if read not in given and not (is_discarded and isinstance(syntax.parent[read], ast.Return)):
            return None
    for argument in given:
        caller = syntax.function_of(argument)
        if isinstance(argument, ast.Name) and caller is not function:
            reads = [*{*syntax.reads(argument.id, caller)} - {*ast.walk(function), *given}]
            if any(read.lineno > argument.lineno for read in reads):
                return "lost-update", name, function.name, argument.id
    return None


def _value(node: ast.expr, names: Names) -> Any:
    """Evaluate an expression without running any of the student's code, or raise."""
    match node:
        case ast.Name(name):
            return names[name]
        case ast.List(items):
            return [_value(item, names) for item in items]
        case ast.Tuple(items):
            return tuple(_value(item, names) for item in items)
        case ast.Subscript(whole, index) if type(_value(whole, names)) in (list, tuple, deque):
            return _value(whole, names)[_value(index, names)]
        case ast.Slice(lower, upper, step):
            return slice(*(part and _value(part, names) for part in (lower, upper, step)))
        case ast.BinOp(left, ast.Add(), right) if type(_value(left, names)) in (int, list, tuple):
            return _value(left, names) + _value(right, names)
        case ast.Attribute(whole, name):
            owner = _value(whole, names)
            is_method = callable(getattr(type(owner), name, None))
            return object.__getattribute__(owner, name) if is_method else attributes(owner)[name]
    return ast.literal_eval(node)
