"""A student's module as something to call: each batch of calls gets a fresh process."""

import marshal
import sys
import threading
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.errors import GraderError
from grader.intake.files import WORK_NAME
from grader.intake.leftovers import Role, roles
from grader.intake.module import Module
from grader.intake.salvage import Statement
from grader.model.observation import Fault, Garbled, Observation, read_observation
from grader.sandbox.conversation import Conversation, Ended
from grader.sandbox.launch import Sandbox
from grader.sandbox.meter import LEFTOVER, Allowance

_MOST_RETRIES = 3
_MOST_STUCK_LEFTOVERS = 3  # then all the leftovers are given up together
_MOST_STUCK = 10


class Call(NamedTuple):
    arguments: tuple[Any, ...]
    budget: int  # steps after which it is stopped
    expected_steps: int = 0  # earns CPU time, and is never sent


class StandIn(NamedTuple):
    code: str | None  # None only records that the helper was needed
    types: tuple[str, str]


@dataclass(frozen=True)
class Job:
    function: str
    driver: str  # defines drive(function, bench, *arguments)
    counts_steps: bool
    calls: Sequence[Call]
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)
    trace_size: int = 0
    with_demos: bool = False
    without: Collection[Statement] = ()


class _Stuck(Exception):
    """A top-level statement ended the process, which is started again without it."""


class Program:
    def __init__(
        self,
        sandbox: Sandbox,
        main: Module,
        others: Sequence[Module],
        exercises: Collection[str],
        given: Sequence[Statement] = (),
    ) -> None:
        """`given` runs first, for a notebook that has lost the cell with the given names."""
        self._sandbox, self._exercises = sandbox, list(exercises)
        self._lock = threading.Lock()
        self.module = main
        self.texts: dict[str, str] = {}
        usable = main.name.isidentifier() and main.name not in sys.stdlib_module_names
        self._main = main.name if usable else "submission"
        self._statements: list[tuple[str, Statement, Role]] = [
            (self._main, statement, Role.SETUP) for statement in given
        ]
        for name, module in {**_imported_by(main, others), self._main: main}.items():
            self.texts |= module.texts
            for statement, role in zip(module.statements, roles(module, exercises), strict=True):
                self._statements.append((name, statement, role))
        self._code = [marshal.dumps(statement.code) for _, statement, _ in self._statements]
        self._stuck: set[int] = set()
        self._errors: dict[int, str] = {}

    @property
    def has_demos(self) -> bool:
        return any(role is Role.DEMO for _, _, role in self._statements)

    @property
    def failed_statements(self) -> list[tuple[Statement, str]]:
        """The top-level statements that were passed over, each with the reason."""
        with self._lock:
            return [(self._statements[n][1], why) for n, why in sorted(self._errors.items())]

    def run(self, job: Job) -> Generator[Observation, None, None]:
        """An observation for each call, up to the first fault that ends the process."""
        reported = retries = restarts = 0
        while True:
            try:
                conversation = self._converse(job, retries < _MOST_RETRIES, restarts < _MOST_STUCK)
                with closing(conversation) as observations:
                    for number, observation in enumerate(observations):
                        if number == reported:
                            reported += 1
                            yield observation
                return
            except _Stuck:
                restarts += 1
            except GraderError:
                retries += 1
                if retries > _MOST_RETRIES or self._sandbox.closed:
                    raise

    def _converse(
        self, job: Job, may_retry: bool, may_restart: bool
    ) -> Generator[Observation, None, None]:
        with closing(Conversation(self._sandbox, self._message(job))) as conversation:
            try:
                if not self._load(conversation, may_restart):
                    yield Observation(fault=Fault("undefined"))
                    return
                for call in job.calls:
                    conversation.meter.restart(Allowance.for_steps(call.expected_steps))
                    seen = read_observation(conversation.next_message())
                    if not 0 <= seen.steps <= call.budget + 1 or len(seen.trace) > job.trace_size:
                        raise Garbled
                    yield seen
                    if seen.fault and seen.fault.kind != "crash":
                        return
            except Garbled:
                yield Observation(fault=Fault("garbled"))
            except Ended as ended:
                # Killed time after time, it is probably killing itself, or running out of memory.
                if ended.from_outside and may_retry:
                    raise GraderError("a sandbox process was killed") from None
                yield ended.observation

    def _load(self, conversation: Conversation, may_restart: bool) -> bool:
        """Follow the top-level statements, and start again without any that ends the process."""
        try:
            conversation.next_message()
        except Ended:
            raise GraderError("a sandbox process died before it ran any student code") from None
        current = None
        try:
            while "loaded" not in (message := conversation.next_message()):
                if "fault" in message:
                    raise Ended(read_observation(message))
                current = message.get("statement")
                if type(current) is not int or not 0 <= current < len(self._statements):
                    raise Garbled
                needed = self._statements[current][2] is Role.SETUP
                conversation.meter.restart(Allowance.for_steps(0) if needed else LEFTOVER)
                if "error" in message:
                    with self._lock:
                        self._errors[current] = ascii(str(message["error"])[:300])[1:-1]
            return bool(message["loaded"])
        except Ended as ended:
            if ended.from_outside or current is None or not may_restart:
                raise
            self._give_up_on(current)
            raise _Stuck from None

    def _give_up_on(self, number: int) -> None:
        with self._lock:
            self._stuck.add(number)
            self._errors[number] = "it did not finish"
            if len(self._stuck) > _MOST_STUCK_LEFTOVERS:
                numbered = enumerate(self._statements)
                self._stuck |= {n for n, (_, _, role) in numbered if role is not Role.SETUP}

    def _message(self, job: Job) -> dict[str, Any]:
        modules: dict[str, list[tuple[int, bytes, bool]]] = {self._main: []}
        defined = {
            number: (name, getattr(statement.node, "name", number))
            for number, (name, statement, _) in enumerate(self._statements)
            if statement not in job.without
        }
        last = {definition: number for number, definition in defined.items()}
        with self._lock:
            for number in defined:
                name, _, role = self._statements[number]
                if number not in self._stuck and (job.with_demos or role is not Role.DEMO):
                    replaced_later = last[defined[number]] != number
                    modules.setdefault(name, []).append(
                        (number, self._code[number], replaced_later)
                    )
        return {
            "main": self._main,
            "modules": modules,
            "files": set(self.texts),
            "exercises": self._exercises,
            "function": job.function,
            "driver": job.driver,
            "counts_steps": job.counts_steps,
            "stand_ins": {name: tuple(stand_in) for name, stand_in in job.stand_ins.items()},
            "calls": [(call.arguments, call.budget) for call in job.calls],
            "trace_size": job.trace_size,
        }


def _imported_by(main: Module, others: Sequence[Module]) -> dict[str, Module]:
    """The files beside `main` that it may import, directly or not."""
    folder = PurePosixPath(main.path).parent
    beside = {
        name: module
        for module in sorted(others, key=lambda module: module.name == module.original_name)
        for name in (module.original_name, module.name)
        if module is not main
        and not module.is_notebook
        and WORK_NAME.search(module.path)
        and PurePosixPath(module.path).parent == folder
    }
    found: dict[str, Module] = {}
    unread = [main]
    while unread and beside:
        for name in unread.pop().imported_modules() & beside.keys():
            found[name] = beside.pop(name)
            unread.append(found[name])
    return dict(sorted(found.items()))
