"""Run a student's modules statement by statement, so that one that fails costs nothing else."""

import builtins
import marshal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Namespace = dict[str, Any]

_import = builtins.__import__


class Loader:
    """Also the import hook through which the student's files find each other."""

    def __init__(self, job: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> None:
        self.job, self.send = job, send
        self.stand_ins_used: set[str] = set()
        self.loading = False

    def load(self) -> Namespace:
        sys.meta_path.append(self)
        if len(self.job["modules"]) > 1:
            vars(builtins)["__import__"] = self._import
        name = self.job["main"]
        module = sys.modules[name] = ModuleType(name)
        self.loading = True
        self.exec_module(module)
        self.loading = False
        return vars(module)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Editors write `from .maze import` or `from exercises.maze import` for a file beside."""
        first, last = name.partition(".")[0], name.rpartition(".")[2]
        own = self.job["modules"].keys() >= {last, (globals or {}).get("__name__")}
        if own and fromlist and first not in sys.stdlib_module_names:
            name, level = last, 0
        return _import(name, globals, locals, fromlist, level)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.job["modules"] else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        namespace = vars(module)
        namespace["__file__"] = f"{module.__name__}.py"
        pending = self.job["modules"][module.__name__]
        # Cells may be out of order: what lacked a name is tried again while others succeed.
        while pending:
            lacking = [
                (number, code, replaced_later)
                for number, code, replaced_later in pending
                if not self._run(number, code, namespace) and not replaced_later
            ]
            pending = lacking if len(lacking) < len(pending) else []

    def _run(self, number: int, code: bytes, namespace: Namespace) -> bool:
        """Run one statement. False means that it lacked a name."""
        if self.loading:
            self.send({"statement": number})
        before = {name: namespace.get(name) for name in self.job["exercises"]}
        try:
            exec(marshal.loads(code), namespace)
        except MemoryError:
            raise
        except BaseException as error:
            if self.loading:
                self.send({"statement": number, "error": describe(error)})
            return not isinstance(error, NameError)
        finally:
            for name, function in before.items():
                now = namespace.get(name)
                if callable(function) and not callable(now):
                    namespace[name] = function  # a demo such as `waves = waves(grid, start)`
                elif name in self.job["stand_ins"] and (now is None or now is not function):
                    namespace[name] = self._stand_in(name, now, namespace)
                    # After `neighbours = neighbors`, the callers use the other name.
                    for alias in namespace.keys() - before:
                        if callable(now) and namespace[alias] is now:
                            namespace[alias] = namespace[name]
        return True

    def _stand_in(self, name: str, original: Any, theirs: Namespace) -> Callable[..., Any]:
        """The reference's helper, answering in the types that the student's own one uses."""
        code, (container, item) = self.job["stand_ins"][name]
        private: Namespace = {"__name__": "stand_in"}
        if code is not None:
            exec(compile(code, "<gridwalk>", "exec", 0x1000000), private)
        containers: dict[str, Callable[[Any], Any]] = {
            "set": set,
            "frozenset": frozenset,
            "tuple": tuple,
            "generator": iter,
            "list_iterator": iter,
            "filter": iter,
            "map": iter,
        }
        collect = containers.get(container, list)
        used = self.stand_ins_used

        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            used.add(name)
            if code is None:
                raise NotImplementedError(name)
            reference = private[name]
            if keywords or len(arguments) != reference.__code__.co_argcount:
                usual = _usual_arguments(reference, original, arguments, keywords)
                if usual is None:
                    return (original or reference)(*arguments, **keywords)
                arguments = usual
            cells = reference(*arguments)
            if make := list if item == "list" else getattr(theirs.get(item), "_make", None):
                cells = map(make, cells)
            return collect(cells)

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


def describe(error: BaseException) -> str:
    try:
        text = str(error)[:300]
    except BaseException:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
