"""A Dask cluster that shares our file system.

Each Dask process hands its inputs to a `Pool` of its own. Without that, a crash would take down
the Dask process, and with it the other inputs that it was working on.
"""

import contextlib
import functools
import logging
import multiprocessing
import os
import secrets
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from surprisecli.errors import CallError, InputError
from surprisecli.parallel.pool import Pool
from surprisecli.parallel.worker import Outcome

_CONNECT_SECONDS = 10

_pools: dict[str, Pool] = {}  # In each Dask process, by run.
_starting = threading.Lock()


class Cluster:
    """Like a `Pool`, but on the workers of the Dask scheduler at this address."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise CallError("--scheduler needs Dask; install surprisecli[cluster]") from error
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CallError(
                f"{address}: no Dask scheduler answers there; give its address as tcp://HOST:PORT"
            ) from error
        self._address, self._client, self._run = address, client, secrets.token_hex(8)
        if not client.nthreads():
            logging.getLogger(__name__).info("%s has no workers yet; waiting for them", address)

    def submit(self, pickled_function: bytes, item: Any, name: str) -> Callable[[], Outcome]:
        """Queue one input, and give a function that waits for its outcome."""
        task = self._run, str(Path.cwd()), pickled_function, item, name
        future = self._guarded(self._client.submit, _run_on_dask, *task, pure=False)
        return functools.partial(self._guarded, _outcome, future, name)

    def _guarded(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except Exception as error:
            raise InputError(
                f"{self._address}: the cluster failed ({error!r}); check that its workers have "
                "surprisecli, and run again with --skip-existing"
            ) from error

    def close(self) -> None:
        """Stop this run's worker processes, and leave the cluster."""
        with self._client, contextlib.suppress(Exception):  # A lost cluster has nothing to stop.
            self._client.run(_close_on_dask, self._run, on_error="ignore")


def _outcome(future: Any, name: str) -> Outcome:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return Outcome(error=InputError(f"{name}: the Dask workers that took it all died"))


def _run_on_dask(run: str, folder: str, pickled_function: bytes, item: Any, name: str) -> Outcome:
    from distributed import get_worker

    with _starting:
        if run not in _pools:
            multiprocessing.current_process().daemon = False  # Or it may have no children.
            os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)  # Dask sets it; it slows us by a third.
            _pools[run] = Pool(get_worker().state.nthreads, cores=1, folder=folder)
    return _pools[run].submit(pickled_function, item, name)()


def _close_on_dask(run: str) -> None:
    if run in _pools:
        _pools.pop(run).close()
