"""Run jobs on a pool of workers, a few at a time, and survive the loss of any worker."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar

from grader.classroom.job import JobResult, JobSettings, grader_failed, run_job
from grader.intake.files import Files
from grader.model import limits

Ticket = TypeVar("Ticket")

_TRIES_ALONE = 3
_MOST_WORKERS_ON_WINDOWS = 61  # more than it can wait for at once


class Pool(ABC):
    lost_worker: tuple[type[BaseException], ...]  # what a job raises when its worker has died

    @abstractmethod
    def room(self) -> int:
        """How many jobs to have under way."""

    @abstractmethod
    def submit(self, files: Files, settings: JobSettings) -> Future[JobResult]: ...

    @abstractmethod
    def close(self) -> None:
        """Stop at once, leaving no process behind."""


class LocalPool(Pool):
    lost_worker = (BrokenProcessPool,)

    def __init__(self, jobs: int) -> None:
        self._jobs = min(jobs, _MOST_WORKERS_ON_WINDOWS) if sys.platform == "win32" else jobs
        self._executor: ProcessPoolExecutor | None = None

    def room(self) -> int:
        return 2 * self._jobs

    def submit(self, files: Files, settings: JobSettings) -> Future[JobResult]:
        while True:
            if self._executor is None:
                self._executor = processes(self._jobs)
            try:
                return self._executor.submit(run_job, files, settings)
            except BrokenProcessPool:
                self.close()

    def close(self) -> None:
        if self._executor is not None:
            for worker in multiprocessing.active_children():
                worker.kill()
            self._executor.shutdown(cancel_futures=True)
            self._executor = None


def processes(count: int) -> ProcessPoolExecutor:
    """Return workers that leave Ctrl-C to this process, and end when it does."""
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    def end_with_the_run() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    gc.set_threshold(limits.OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_run, daemon=True).start()


def outcomes(
    pool: Pool, jobs: Iterable[tuple[Ticket, Files]], settings: JobSettings
) -> Iterator[tuple[Ticket, JobResult]]:
    """Yield the results as they finish. `jobs` is read only as the pool has room."""
    waiting = iter(jobs)
    running: dict[Future[JobResult], tuple[Ticket, Files]] = {}
    lost: list[tuple[Ticket, Files]] = []
    while True:
        # Work that was under way when a worker died is done one by one, in case it was the cause.
        while lost and not running:
            ticket, files = lost.pop()
            yield ticket, _alone(pool, files, settings)
        room = pool.room()
        while not lost and len(running) < room and (job := next(waiting, None)):
            running[pool.submit(job[1], settings)] = job
        if not running:
            return
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            try:
                outcome = future.result()
            except pool.lost_worker:
                lost.append(job)
            else:
                yield job[0], outcome


def _alone(pool: Pool, files: Files, settings: JobSettings) -> JobResult:
    for _ in range(_TRIES_ALONE):
        future = pool.submit(files, settings)
        while not wait([future], timeout=1).done:
            pool.room()  # a cluster with no worker left says so here
        with suppress(*pool.lost_worker):
            return future.result()
    return grader_failed("its worker kept dying")
