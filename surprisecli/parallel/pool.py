"""A pool of worker processes, in which a file that crashes a decoder costs only its own result."""

import functools
import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing import resource_tracker
from typing import Any

import pebble

from surprisecli.errors import InputError
from surprisecli.parallel.worker import Outcome, attempt_in_worker, start_worker


class Pool:
    """So many workers, each with so many cores, that work in `folder`. Any thread may use it.

    Pebble replaces a worker that dies and fails only the task that it had, where the pools of
    loky and of the standard library fail every task.
    """

    def __init__(self, workers: int, *, cores: int, folder: str) -> None:
        context: Any = multiprocessing.get_context("spawn")
        self._pool = pebble.ProcessPool(workers, 0, start_worker, (cores, folder), context)
        resource_tracker.ensure_running()  # It would lift the block below.
        # Workers inherit the block, so Ctrl-C cannot catch one while it is starting.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            _ = self._pool.active  # Asking starts the workers.
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def submit(self, pickled_function: bytes, item: Any, name: str) -> Callable[[], Outcome]:
        """Queue one input, and give a function that waits for its outcome."""
        future = self._pool.schedule(attempt_in_worker, (pickled_function, item, name))
        return functools.partial(_outcome, future, name)

    def close(self) -> None:
        """Stop every worker, busy or not."""
        self._pool.stop()
        self._pool.join()


def _outcome(future: Future[Outcome], name: str) -> Outcome:
    try:
        return future.result()
    except pebble.ProcessExpired as death:
        status = death.exitcode
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        remedy = "the file may be damaged, or memory too short for so many --jobs"
        return Outcome(error=InputError(f"{name}: its worker died ({cause}); {remedy}"))
