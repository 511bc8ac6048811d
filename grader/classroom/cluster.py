"""The same jobs on a Dask cluster. Needs the `dask` extra."""

import logging
import pickle
import time
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from typing import Any

import distributed
from distributed.comm.addressing import get_address_host_port

from grader.classroom.job import JobResult, JobSettings, run_job
from grader.classroom.sandboxes import SandboxKind
from grader.classroom.workers import Pool
from grader.engine.answer_key import fingerprint
from grader.errors import UserError
from grader.intake.files import Files
from grader.spec.course import Course

_CONNECT_SECONDS = 5
_SECONDS_WITHOUT_WORKERS = 60


class ClusterPool(Pool):
    lost_worker = (distributed.KilledWorker, CancelledError)

    def __init__(
        self, address: str, jobs: int | None, course: Course, sandbox: SandboxKind | None
    ) -> None:
        self._vet = _vetting(pickle.dumps(course), fingerprint(course), sandbox)
        self._address, self._jobs = address, jobs
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            get_address_host_port(address)  # a client that is given a bad one hangs as it ends
            self._client: Any = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise UserError(
                f"Cannot reach a Dask scheduler at {address} ({error}). Start one with "
                "`dask scheduler`, and give its address, such as tcp://HOST:8786."
            ) from None
        self._executor = self._client.get_executor(pure=False)
        self._vetted: set[str] = set()
        self._threads, self._counted_at = 0, 0.0

    def room(self) -> int:
        """This also checks each new worker, and gives up on a cluster that has none."""
        deadline = time.monotonic() + _SECONDS_WITHOUT_WORKERS
        while not self._threads or time.monotonic() > self._counted_at + 1:
            self._threads, self._counted_at = self._count_threads(), time.monotonic()
            if not self._threads and time.monotonic() > deadline:
                raise UserError(
                    f"The scheduler at {self._address} has had no worker for "
                    f"{_SECONDS_WITHOUT_WORKERS} s. Start some with `dask worker {self._address}`."
                )
            time.sleep(0 if self._threads else 0.5)
        return self._jobs or 2 * self._threads

    def _count_threads(self) -> int:
        try:
            threads: dict[str, int] = self._client.nthreads()
            new = sorted(threads.keys() - self._vetted)
            replies = self._client.run(self._vet, workers=new, on_error="ignore") if new else {}
        except (OSError, RuntimeError, AttributeError, CancelledError):
            raise self._scheduler_lost() from None
        for worker, objection in replies.items():
            if objection:
                raise UserError(f"The worker at {worker} is refused: {objection}.")
            self._vetted.add(worker)
        return sum(threads.values())

    def submit(self, files: Files, settings: JobSettings) -> Future[JobResult]:
        if self._client.status != "running":
            raise self._scheduler_lost()
        # Bound in, because Dask rebuilds a dict that is passed as an argument.
        future: Future[JobResult] = self._executor.submit(partial(run_job, files, settings))
        return future

    def close(self) -> None:
        with suppress(OSError, TimeoutError):
            self._client.close()

    def _scheduler_lost(self) -> UserError:
        return UserError(
            f"The scheduler at {self._address} has gone. What was graded is kept: run the same "
            "command again."
        )


def _vetting(packed_course: bytes, kit: str, sandbox: SandboxKind | None) -> Any:
    """A nested function is sent as code, so it runs on a worker that lacks the kit too."""

    def objection() -> str:
        try:
            from grader.classroom.job import worker_objection

            return worker_objection(packed_course, kit, sandbox)
        except ImportError as error:
            return f"gridwalk is not installed there ({error})"
        except (TypeError, AttributeError) as error:
            return f"it has another version of the kit ({error})"

    return objection
