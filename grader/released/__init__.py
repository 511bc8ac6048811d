"""Import paths of earlier releases, kept working. Nothing else in the kit uses them."""

import importlib
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec
from types import CodeType, ModuleType

MOVED = {
    "grader.classroom.gradescope": "grader.cli.gradescope",
    "grader.classroom.run": "grader.released.downloads",
    "grader.course.answers": "grader.model.answers",
    "grader.course.boards": "grader.grids.boards",
    "grader.course.diagnosis": "grader.spec.mistakes",
    "grader.course.exercise": "grader.spec.exercise",
    "grader.course.mazes": "grader.grids.mazes",
    "grader.course.movement": "grader.grids.movement",
    "grader.course.trial": "grader.model.trial",
    "grader.engine.draw": "grader.cli.draw",
    "grader.engine.grading": "grader.released.calls",
    "grader.engine.key": "grader.released.calls",
    "grader.engine.selfcheck": "grader.released.calls",
    "grader.intake.downloads": "grader.released.downloads",
}


class Forwarder:
    """An import hook that answers for an old module with the one that has its names now."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        spec = find_spec(MOVED[name]) if name in MOVED else None
        if spec is None or spec.origin is None:
            return None
        return ModuleSpec(name, _Loader(spec.name, spec.origin), origin=spec.origin)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self.name)

    def get_code(self, fullname: str) -> CodeType | None:
        """For `python -m`."""
        return super().get_code(self.name)
