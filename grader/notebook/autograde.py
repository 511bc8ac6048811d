"""`nbgrader autograde` through our sandbox and private cases, with no kernel.

nbgrader hands each notebook to an exporter twice: from `submitted/` to be sanitised, and from
`autograded/` to be run. An exporter is the one part that a config can replace and that sees a file
before nbformat has rejected it. It also leaves a course's own preprocessors and hooks in place.
"""

import glob
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import nbformat
from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import ExecutePreprocessor
from nbformat import NotebookNode
from nbgrader.api import Gradebook, SubmittedNotebook
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import Execute
from traitlets import Bool, Enum, Integer

from grader.classroom import sandboxes
from grader.classroom.job import JobResult, grade_files
from grader.classroom.store import open_store
from grader.config import NAME as CONFIG_NAME
from grader.config import load
from grader.config.courses import default_course
from grader.engine.answer_key import Key, load_key
from grader.errors import GraderError, UserError
from grader.feedback.text import harmless
from grader.intake.collect import read_folder
from grader.intake.files import Files, Unreadable
from grader.model import limits
from grader.model.answers import listed
from grader.notebook.added_tests import Outputs, failure, overshoots, run_tests
from grader.notebook.course import read_link
from grader.notebook.gradebook import (
    added_tests,
    checks_in,
    credit_bonus,
    leave_to_a_person,
    notebook_names,
    released_cells,
    write_outputs,
)
from grader.notebook.points import as_checked, disagreements
from grader.notebook.restore import restored
from grader.sandbox.runner import Runner
from grader.spec.course import Course

RESULTS_FOLDER = "gridwalk-results"

Resources = dict[str, Any]


class _Work(NamedTuple):
    """In the order that the gradebook's look-ups take."""

    notebook: str
    assignment: str
    student: str

    @classmethod
    def of(cls, resources: Resources) -> "_Work":
        return cls(*(resources["nbgrader"][field] for field in cls._fields))


class Gridwalk(NotebookExporter):
    add_bonus = Bool(False, help="Record bonus points as extra credit.").tag(config=True)
    sandbox: Any = Enum(
        ["linux", "wasm"],
        None,
        allow_none=True,
        help="Default: linux if it is available, else wasm.",
    ).tag(config=True)
    no_sandbox = Bool(False, help="Without the Linux sandbox, run unconfined.").tag(config=True)
    seed = Integer(None, allow_none=True, help="Default: a private one.").tag(config=True)

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self._converter, self._layout = parent, parent.coursedir
        self._folders: dict[_Work, Path] = {}
        self._unreadable: dict[str, str] = {}
        self._disagreements: set[str] = set()
        self._unfit: dict[Path, dict[str, str]] = {}
        # nbgrader has no hook around a whole batch.
        parent.convert_notebooks = partial(self._convert_batch, parent.convert_notebooks)

    def _convert_batch(self, convert_all: Callable[[], None]) -> None:
        self._claim_submissions()
        if not self._folders:
            return convert_all()
        try:
            self._course = self._configured_course()
            self._course.require_reference("Autograding")
            self._key = self._private_key()
            self._runner = self._started_sandbox()
        except (UserError, GraderError, OSError) as error:
            self.log.error("gridwalk: %s", error)
            raise NbGraderException(str(error)) from None
        with self._runner:
            try:
                convert_all()
            finally:
                for difference in sorted(self._disagreements):
                    self.log.warning("gridwalk: the notebook set the scores: %s.", difference)
                self._name_what_is_left()

    def _name_what_is_left(self) -> None:
        for id, why in (test for tests in self._unfit.values() for test in tests.items()):
            self.log.warning(
                "gridwalk: %s is to be graded by hand. Your answers fail it in the sandbox: %s",
                id,
                why,
            )
        if self._unreadable and "plugin_class" not in self.config.ExportApp:
            self.log.warning(
                "gridwalk: `nbgrader export` will show 0 for work that is not graded. "
                "`gridwalk notebook COURSE_DIR` names the setting that prevents it."
            )
        for student, problem in self._unreadable.items():
            self.log.error("gridwalk: %s is NOT GRADED, and flagged: %s", student, problem)

    def _claim_submissions(self) -> None:
        """List our notebook for everyone who handed in, whatever their files are called."""
        layout, queued = self._layout, self._converter.assignments
        pattern = layout.format_path(
            layout.submitted_directory, layout.student_id, layout.assignment_id
        )
        with self._gradebook() as gradebook:
            for folder in (path for path in glob.glob(pattern) if Path(path).is_dir()):
                any_notebook = str(Path(folder, "any.ipynb"))
                work = _Work.of(self._converter.init_single_notebook_resources(any_notebook))
                ours, others = notebook_names(gradebook, work.assignment)
                for name in (name for name in ours if fnmatch(name, layout.notebook_id)):
                    kept = [path for path in queued.get(folder, ()) if Path(path).stem in others]
                    queued[folder] = [str(Path(folder, f"{name}.ipynb")), *kept]
                    self._folders[work._replace(notebook=name)] = Path(folder)

    def _configured_course(self) -> Course:
        """From the instructor's own file. The copy that students hand back is never read."""
        layout, root = self._layout, Path(self._layout.root)
        self._config_path = read_link(root).config_path(root)
        if self._config_path:
            return load(self._config_path).course
        for assignment in {work.assignment for work in self._folders}:
            source = layout.format_path(layout.source_directory, ".", assignment)
            if Path(source, CONFIG_NAME).exists():
                raise UserError(
                    f"{assignment} was made with a config, but the course no longer says where "
                    f"that is. Name it again: gridwalk notebook {root} --config FILE"
                )
        return default_course()

    def _started_sandbox(self) -> Runner:
        flag = "`c.Gridwalk.no_sandbox = True` in nbgrader_config.py"
        kind = sandboxes.choose(self.sandbox, self.no_sandbox, flag)
        if kind == "none":
            self.log.warning("gridwalk: student code is not confined.")
        else:
            self.log.info("gridwalk: student code runs in the %s sandbox.", kind)
        sandboxes.prepare(kind, partial(self.log.info, "gridwalk: %s"))
        return sandboxes.start(kind)

    def _private_key(self) -> Key:
        folder = Path(self._layout.root, RESULTS_FOLDER)
        # The store refuses a second run, but several `autograde --student` should just queue.
        with (
            filelock.FileLock(folder / ".autograde-lock"),
            open_store(folder, self._course) as store,
        ):
            key = load_key(store.key_text(self.seed))
            for path in (folder, *folder.rglob("*")) if self._layout.groupshared else ():
                with suppress(PermissionError):  # a colleague's file, shared already
                    path.chmod(0o2770 if path.is_dir() else 0o660)
        return key

    def from_filename(  # type: ignore[override]
        self, filename: str, resources: Resources, **options: Any
    ) -> tuple[Any, Resources]:
        work = _Work.of(resources)
        if work not in self._folders:
            return super().from_filename(filename, resources, **options)
        if Path(filename).parent == self._folders[work]:
            return self._sanitise(work, resources)
        return self._autograde(work, Path(filename), resources)

    def _sanitise(self, work: _Work, resources: Resources) -> tuple[Any, Resources]:
        try:
            files = read_folder(self._folders[work])
        except Unreadable:
            files = Files()
        with self._gradebook() as gradebook:
            released = released_cells(gradebook, work.assignment, work.notebook)
        notebook = restored(self._course, files, f"{work.notebook}.ipynb", released)
        return self._preprocessed(notebook, resources)

    def _autograde(self, work: _Work, path: Path, resources: Resources) -> tuple[Any, Resources]:
        notebook = nbformat.read(path, 4)
        checks = checks_in(self._course, notebook)
        if self._config_path:
            self._disagreements.update(disagreements(self._course, checks))
        outcome = self._outcome(work)
        if outcome.result:
            weighed = as_checked(self._course, checks).weigh(outcome.result)
            outcome = replace(outcome, result=weighed)
        added = added_tests(self._course, notebook)
        tested = self._tested(work, notebook, path, added) if outcome.result and added else {}
        write_outputs(notebook, outcome, tested)
        if outcome.result and (self.add_bonus or self._course.settings.add_bonus):
            with self._submitted(work) as submitted:
                credit_bonus(submitted, outcome.result)
        # nbgrader registers them afresh for each notebook.
        self._preprocessors = [
            each for each in self._preprocessors if not isinstance(each, ExecutePreprocessor)
        ]
        converted = self._preprocessed(notebook, resources)
        if not outcome.result:
            self._unreadable[work.student] = harmless(outcome.problem)
            with self._submitted(work) as submitted:
                submitted.flagged = True
                leave_to_a_person(submitted, [grade.name for grade in submitted.grades])
        elif left := [id for id in added if id not in tested]:
            with self._submitted(work) as submitted:
                leave_to_a_person(submitted, left)
        return converted

    def _tested(
        self, work: _Work, notebook: NotebookNode, path: Path, points: dict[str, float]
    ) -> dict[str, Outputs]:
        """The outputs of those of the instructor's tests that can be scored."""
        tested = self._run_tests(notebook, path, points)
        unfit = self._unfit_tests(work, points)
        for id in [id for id in tested if overshoots(tested[id], points[id])]:
            self.log.warning(
                "gridwalk: %s: %s gave more than its points, so grade it by hand.", work.student, id
            )
            del tested[id]
        return {id: outputs for id, outputs in tested.items() if id not in unfit}

    def _unfit_tests(self, work: _Work, tests: Collection[str]) -> dict[str, str]:
        """Those that the source notebook fails here, and why. They may need a package or a file."""
        folder = self._layout.format_path(self._layout.source_directory, ".", work.assignment)
        path = Path(folder, f"{work.notebook}.ipynb")
        if path not in self._unfit:
            tested = self._run_tests(nbformat.read(path, 4), path, tests) if path.exists() else {}
            self._unfit[path] = {id: why for id in tested if (why := failure(tested[id]))}
        return self._unfit[path]

    def _run_tests(
        self, notebook: NotebookNode, path: Path, tests: Collection[str]
    ) -> dict[str, Outputs]:
        timeout = Execute(parent=self).timeout
        seconds = timeout if timeout and timeout > 0 else limits.SUBMISSION_SECONDS
        return run_tests(self._course, notebook, path.parent, tests, self._runner, seconds)

    def _preprocessed(self, notebook: NotebookNode, resources: Resources) -> tuple[Any, Resources]:
        text, resources = self.from_notebook_node(notebook, resources)  # type: ignore[no-untyped-call]
        return text, resources

    def _outcome(self, work: _Work) -> JobResult:
        """Of the bytes that were handed in, exactly as `gridwalk grade` reads them."""
        try:
            files = read_folder(self._folders[work])
        except Unreadable as error:
            return JobResult(problem=str(error))
        outcome = grade_files(self._course, files, self._key, self._runner)
        if not outcome.final:
            raise NbGraderException(outcome.problem)  # nbgrader names the student, and goes on
        if not outcome.result:
            return outcome
        notes = [*files.notes, *outcome.result.notes]
        if (name := f"{work.notebook}.ipynb") not in files:
            notes.append(f"There is no {name}, so the work was taken from {listed(files)}.")
        for note in notes:
            self.log.warning("gridwalk: %s: %s", work.student, harmless(note))
        return replace(outcome, notes=tuple(notes))

    def _gradebook(self) -> Gradebook:
        return Gradebook(self._layout.db_url, self._layout.course_id)

    @contextmanager
    def _submitted(self, work: _Work) -> Iterator[SubmittedNotebook]:
        with self._gradebook() as gradebook:
            yield gradebook.find_submission_notebook(*work)
            gradebook.db.commit()
