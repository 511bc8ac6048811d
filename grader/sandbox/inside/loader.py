"""Run a student's modules statement by statement, so that one that fails costs nothing else."""

import marshal
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Namespace = dict[str, Any]


class Loader:
    """Also the import hook through which the student's files find each other."""

    def __init__(self, job: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> None:
        self.job, self.send = job, send
        self.stand_ins_used: set[str] = set()
        self.loading = False

    def load(self) -> Namespace:
        sys.meta_path.append(self)
        name = self.job["main"]
        module = sys.modules[name] = ModuleType(name)
        self.loading = True
        self.exec_module(module)
        self.loading = False
        return vars(module)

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
        return True

    def _stand_in(self, name: str, original: Any, theirs: Namespace) -> Callable[..., Any]:
        """The reference's helper, answering in the types that the student's own one uses."""
        code, (container, item) = self.job["stand_ins"][name]
        private: Namespace = {"__name__": "stand_in"}
        if code is not None:
            exec(marshal.loads(code), private)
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
            cells = private[name](*arguments, **keywords)
            if make := list if item == "list" else getattr(theirs.get(item), "_make", None):
                cells = map(make, cells)
            return collect(cells)

        for attribute in ("cache_clear", "cache_info"):
            if hasattr(original, attribute):
                setattr(stand_in, attribute, getattr(original, attribute))
        return stand_in


def describe(error: BaseException) -> str:
    try:
        text = str(error)[:300]
    except BaseException:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
