"""Where a batch's tasks run: on this machine, or on a Dask cluster."""

import contextlib
import logging
import secrets
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from surprisecli.batch.task import Task
from surprisecli.batch.worker import Message, Outcome, Workers
from surprisecli.errors import CallError, InputError

_AHEAD = 1024  # Tasks that may be under way or waiting for a slower one before them.
_CONNECT_SECONDS = 10

Tasks = Iterable[Task | None]
"""After a None, the next task is asked for only when all earlier outcomes have been taken."""


def _in_order(tasks: Tasks, submit: Callable[[Task], Any]) -> Iterator[tuple[Task, Any]]:
    """Keep a bounded number of futures ahead of the reader."""
    pending: deque[tuple[Task, Any]] = deque()
    for task in tasks:
        if task:
            pending.append((task, submit(task)))
        while len(pending) >= (_AHEAD if task else 1):
            yield pending.popleft()
    while pending:
        yield pending.popleft()


def run_here(
    pickled_job: bytes,
    tasks: Tasks,
    *,
    wants_results: bool,
    jobs: int,
    tell: Callable[[Message], object],
) -> Generator[Outcome]:
    """Give the outcomes, in order, from `jobs` worker processes."""
    workers = Workers(pickled_job, wants_results=wants_results)
    with ThreadPoolExecutor(jobs) as threads, contextlib.closing(workers):
        for _, future in _in_order(tasks, lambda task: threads.submit(workers.run, task, tell)):
            yield future.result()


_cluster_workers: dict[str, Workers] = {}  # In each Dask process, by batch.


def _run_on_dask(batch: str, pickled_job: bytes, wants_results: bool, task: Task) -> Outcome:
    workers = _cluster_workers.setdefault(batch, Workers(pickled_job, wants_results=wants_results))
    messages: list[Message] = []
    return workers.run(task, messages.append)._replace(messages=tuple(messages))


def _end_on_dask(batch: str) -> None:
    if batch in _cluster_workers:
        _cluster_workers.pop(batch).close()


def run_on_cluster(
    pickled_job: bytes, tasks: Tasks, *, wants_results: bool, address: str
) -> Generator[Outcome]:
    """Give the outcomes, in order, from a Dask cluster that shares our file system."""
    try:
        import distributed
    except ImportError as error:
        raise CallError("--scheduler needs Dask; install the extra surprisecli[cluster]") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CallError(
            f"{address}: no Dask scheduler answers there; give its address as tcp://HOST:PORT"
        ) from error
    batch = secrets.token_hex(8)

    def submit(task: Task) -> Any:
        return client.submit(_run_on_dask, batch, pickled_job, wants_results, task, pure=False)

    with client:
        if not client.nthreads():
            logging.getLogger(__name__).info("%s has no workers yet; waiting for them", address)
        try:
            for task, future in _in_order(tasks, submit):
                try:
                    yield future.result()
                except distributed.KilledWorker:
                    yield Outcome(error=f"{task.name}: the Dask workers that took it all died")
        except Exception as error:
            raise InputError(
                f"{address}: the cluster failed ({error!r}); check that its workers have "
                "surprisecli, and run again with --skip-existing"
            ) from error
        finally:
            with contextlib.suppress(Exception):  # A cluster that is gone has nothing to stop.
                client.run(_end_on_dask, batch, on_error="ignore")
