"""What happens inside a worker process."""

import atexit
import contextlib
import functools
import gc
import logging
import logging.handlers
import multiprocessing
import os
import pickle
import queue
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from surprisecli.errors import InputError, naming
from surprisecli.parallel.cores import CORES_VARIABLE

ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1")
"""The pipelines bring their own threads, so these libraries get no pools."""

_records: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
_load_once = functools.lru_cache(maxsize=1)(pickle.loads)  # So a function keeps what it caches.


class Outcome(NamedTuple):
    """What came of one input: a value, or else an error."""

    value: Any = None
    error: InputError | None = None
    messages: tuple[tuple[int, str], ...] = ()
    """The level and the text of what a worker process logged meanwhile."""


def tune_process() -> None:
    """Set up a process of our own, which is the command or a worker, for speed."""
    os.environ.update(ONE_THREAD)
    os.environ["PYTHONSAFEPATH"] = "1"  # A worker must not import from the user's folder.
    gc.set_threshold(100_000)  # Searches for garbage would add 0.1 s to start-up and exit.
    atexit.register(gc.freeze)


def start_worker(cores: int, folder: str) -> None:
    """Prepare a new worker, which may keep so many cores busy and works in the caller's folder."""
    tune_process()
    os.environ[CORES_VARIABLE] = os.environ["POLARS_MAX_THREADS"] = str(cores)
    os.chdir(os.sep)
    with contextlib.suppress(OSError):  # On another machine, only absolute paths may be shared.
        os.chdir(folder)
    os.dup2(2, 1)  # A library that prints must not garble the data on stdout.
    log = logging.getLogger("surprisecli")
    log.handlers, log.propagate = [logging.handlers.QueueHandler(_records)], False
    log.setLevel(logging.INFO)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def attempt(function: Callable[[Any], Any], item: Any, name: str) -> Outcome:
    """Call a function on one input. A fault in the input becomes an error that has its name."""
    try:
        with naming(name):
            return Outcome(function(item))
    except InputError as error:
        return Outcome(error=error)


def attempt_in_worker(pickled_function: bytes, item: Any, name: str) -> Outcome:
    """Like `attempt`, but no fault spreads, and the messages travel back with the outcome."""
    try:
        outcome = attempt(_load_once(pickled_function), item, name)
    except Exception as error:
        outcome = Outcome(
            error=InputError(f"{name}: unexpected {error!r}; run it alone for details")
        )
    records = [_records.get() for _ in range(_records.qsize())]
    return outcome._replace(messages=tuple((r.levelno, r.getMessage()) for r in records))
