"""Load a student's modules statement by statement, so that one that fails costs nothing else."""

import __future__

import builtins
import importlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

Namespace = dict[str, Any]

_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "set": set,
    "frozenset": frozenset,
    "tuple": tuple,
    **dict.fromkeys(("generator", "list_iterator", "filter", "map"), iter),
}

_import, _import_module = builtins.__import__, importlib.import_module


@lru_cache(1000)  # variants share most of their statements
def compiled(source: str, file: str, line: int = 1) -> CodeType:
    # Annotations stay unevaluated: a deleted type alias should not cost a function.
    lazy = __future__.annotations.compiler_flag
    code: CodeType = compile("\n" * (line - 1) + source, file, "exec", lazy, dont_inherit=True)
    return code


def run_ours(source: str) -> Namespace:
    """Run source of the course's own, such as a driver, and return its namespace."""
    module = sys.modules["gridwalk"] = ModuleType("gridwalk")
    exec(compiled(source, "<gridwalk>"), vars(module))
    return vars(module)


class Loader:
    """Loads a job's modules. It is also the import hook through which they find each other."""

    def __init__(self, job: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> None:
        self.job, self.send = job, send
        self.stand_ins_used: set[str] = set()
        self.loading = False
        self._loaded: set[str] = set()

    def load(self) -> Namespace:
        """Run the main module from scratch, and return its namespace."""
        for name in self._loaded:
            sys.modules.pop(name, None)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        if self.job["imports"]:
            vars(builtins)["__import__"] = self._import
            vars(importlib)["import_module"] = self._import_module
        self.loading = True
        _import(self.job["main"])
        self.loading = False
        return vars(sys.modules[self.job["main"]])

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        own = self.job["imports"].get(((globals or {}).get("__name__"), "." * level + name))
        if own is None:
            return _import(name, globals, locals, fromlist, level)
        module = _import(own, None, None, fromlist or ["__name__"])
        # `import a.b` gives `a`.
        return module if fromlist else sys.modules[own.rsplit(".", name.count("."))[0]]

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        importer = sys._getframe(1).f_globals.get("__name__")
        return _import_module(self.job["imports"].get((importer, name), name), package)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in self.job["modules"])
        if is_package or name in self.job["modules"]:
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name, namespace = module.__name__, vars(module)
        self._loaded.add(name)
        namespace["__file__"] = f"{name.rpartition('.')[2]}.py"
        for number, (file, line, source) in enumerate(self.job["modules"].get(name, ())):
            self._report(statement=(name, number))
            before = {exercise: namespace.get(exercise) for exercise in self.job["exercises"]}
            try:
                exec(compiled(source, file, line), namespace)
            except MemoryError:
                raise
            except BaseException as error:
                self._report(statement=(name, number), error=describe(error))
            for exercise, function in before.items():
                now = namespace.get(exercise)
                if callable(function) and not callable(now):  # as in `total = total(items)`
                    namespace[exercise] = function
                    self._report(statement=(name, number), error=f"it overwrites {exercise}")
                elif exercise in self.job["stand_ins"] and (now is None or now is not function):
                    self._stand_in(exercise, namespace)

    def _report(self, **message: Any) -> None:
        if self.loading:
            self.send(message)

    def _stand_in(self, name: str, namespace: Namespace) -> None:
        source, types = self.job["stand_ins"][name]
        theirs, reference = namespace.get(name), source and run_ours(source)[name]
        namespace[name] = _stand_in_for(name, reference, types, namespace, self.stand_ins_used)
        # After a line like `colour = color`, the student's code may call either name.
        for alias in namespace.keys() - self.job["exercises"]:
            if callable(theirs) and namespace[alias] is theirs:
                namespace[alias] = namespace[name]


def forget_packages(*packages: str) -> None:
    """Remove these packages and their modules from `sys.modules`."""
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]


def describe(error: BaseException) -> str:
    try:
        text = str(error)[:300]
    except BaseException:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _stand_in_for(
    name: str,
    reference: Any,
    types: tuple[str, str],
    theirs: Namespace,
    used: set[str],
) -> Callable[..., Any]:
    """Wrap a correct helper so that it takes the same calls and types as the student's own."""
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


@contextmanager
def standing_in(
    sources: Mapping[str, str | None], name: str, types: Sequence[str] = ("list", "tuple")
) -> Iterator[None]:
    """Replace a helper in the student's own modules while a pasted "Try it" runs."""
    source = sources.get(name)
    if source is None:
        print(f"There is no stand-in for {name} here, so your own is used.")
        yield
        return
    not_theirs = {*sys.stdlib_module_names, "grader", "gridwalk", "__main__"}
    theirs = [
        vars(module)
        for path, module in [*sys.modules.items()]
        if path.partition(".")[0] not in not_theirs
        and name in getattr(module, "__dict__", ())
        and "-packages" not in str(vars(module).get("__file__"))
    ]
    reference, replaced = run_ours(source)[name], []
    for each in (vars(sys.modules["__main__"]), *theirs):
        own = each.get(name)
        stand_in = _stand_in_for(name, reference, (types[0], types[1]), each, set())
        for alias in {name, *(key for key in each if callable(own) and each[key] is own)}:
            replaced.append((each, alias, own))
            each[alias] = stand_in
    try:
        yield
    finally:
        for each, alias, own in replaced:
            each[alias] = own


def _usual_arguments(
    reference: Any, theirs: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[Any, ...] | None:
    """Translate a call of the student's helper, which may have other parameters, for ours.

    Return None if an extra argument asks for something other than its default.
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
