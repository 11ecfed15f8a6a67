"""The one ordered map over inputs: in this process, in worker processes, or on a cluster."""

import functools
import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from surprisecli.parallel.cores import usable_cores
from surprisecli.parallel.worker import Outcome, attempt

if TYPE_CHECKING:
    from surprisecli.parallel.cluster import Cluster
    from surprisecli.parallel.pool import Pool

T = TypeVar("T")

_AHEAD = 1024  # Inputs that may be under way, or waiting for a slower one before them.


class Workers:
    """Where so many `inputs` are processed, inside a `with` block.

    With a `scheduler` that is its cluster, and with `jobs` as many processes, which share the
    cores. A lone input, or any number without `jobs`, stays in this process.
    """

    def __init__(self, inputs: int, *, jobs: int | None, scheduler: str | None) -> None:
        self._pool: Pool | Cluster | None = None
        if scheduler:
            from surprisecli.parallel import cluster

            self._pool = cluster.Cluster(scheduler)
        elif jobs and inputs > 1:
            from surprisecli.parallel import pool  # One input need not wait for Pebble.

            jobs = min(jobs, inputs)
            self._pool = pool.Pool(
                jobs, cores=max(1, usable_cores() // jobs), folder=str(Path.cwd())
            )
        # Workers repeat each other's general notes.
        self._log_once = functools.lru_cache(maxsize=256)(logging.getLogger(__name__).log)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.close()

    def map(
        self, function: Callable[[T], object], items: Iterable[T], *, name: Callable[[T], str]
    ) -> Iterator[tuple[T, Outcome]]:
        """Each item with the outcome of the function on it, in order. Errors have its `name`."""
        if self._pool is None:
            yield from ((item, attempt(function, item, name(item))) for item in items)
            return
        pickled = pickle.dumps(function)
        pending: deque[tuple[T, Callable[[], Outcome]]] = deque()
        for item in items:
            pending.append((item, self._pool.submit(pickled, item, name(item))))
            if len(pending) == _AHEAD:
                yield self._finish(*pending.popleft())
        while pending:
            yield self._finish(*pending.popleft())

    def _finish(self, item: T, wait: Callable[[], Outcome]) -> tuple[T, Outcome]:
        outcome = wait()
        for level, text in outcome.messages:
            self._log_once(level, "%s", text)
        return item, outcome
