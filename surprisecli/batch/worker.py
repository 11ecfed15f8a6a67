"""Worker processes, so that a file which crashes a decoder costs only its own result.

A worker is a fresh Python that reads pickled tasks from stdin and answers on stdout. It ends when
stdin closes, so it never outlives its parent, even one that was killed. The same workers serve a
local batch and each process of a Dask cluster.
"""

import atexit
import contextlib
import functools
import gc
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from surprisecli.batch.attempt import attempt
from surprisecli.batch.task import Task
from surprisecli.errors import InputError

ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1")
"""Jobs bring their own threads, so these libraries get no pools."""


def collect_rarely() -> None:
    """Spare a process the searches for garbage that add a tenth of a second to start and exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


class Message(NamedTuple):
    """A note or a warning from a job."""

    level: int
    text: str


class Outcome(NamedTuple):
    """What came of one input."""

    results: tuple[Any, ...] = ()
    """CSV text, or objects from a job without a header."""
    error: str | None = None
    messages: tuple[Message, ...] = ()


class Workers:
    """Runs one job's tasks, each in an idle worker or a new one. Safe to call from threads."""

    def __init__(self, pickled_job: bytes, *, wants_results: bool) -> None:
        self._request = pickled_job, wants_results
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False

    def run(self, task: Task, tell: Callable[[Message], object]) -> Outcome:
        """Wait for a task's outcome, and pass on its messages as they come."""
        with self._lock:
            if self._closed:
                return Outcome(error=f"{task.name}: the batch was stopped")
            self._idle = [worker for worker in self._idle if worker.poll() is None]
            worker = self._idle.pop() if self._idle else self._start(task.threads)
        assert worker.stdin
        assert worker.stdout
        try:
            pickle.dump((*self._request, task), worker.stdin)
            worker.stdin.flush()
            while isinstance(answer := pickle.load(worker.stdout), Message):
                tell(answer)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            status = _stop(worker)
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return Outcome(
                error=f"{task.name}: its worker died ({cause}); "
                "the file may be damaged, or memory too short for so many --jobs"
            )
        with self._lock:
            self._idle.append(worker)
        return answer

    def _start(self, threads: int) -> "subprocess.Popen[bytes]":
        environment = os.environ | ONE_THREAD | {"POLARS_MAX_THREADS": str(threads)}
        environment.pop("MALLOC_TRIM_THRESHOLD_", None)  # Dask sets it, and it slows us by a third.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
        self._all.append(worker)
        return worker

    def close(self) -> None:
        """Stop every worker, busy or not."""
        with self._lock:
            self._closed = True
        for worker in self._all:
            _stop(worker)


def _stop(worker: "subprocess.Popen[bytes]") -> int:
    worker.kill()
    status = worker.wait()
    for pipe in filter(None, (worker.stdin, worker.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
    return status


def serve() -> None:
    """The worker's main loop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the parent decides.
    collect_rarely()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not garble the answers.
    requests: queue.SimpleQueue[tuple[bytes, bool, Task]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    def answer(value: Message | Outcome) -> None:
        answers.write(pickle.dumps(value))
        answers.flush()

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            answer(Message(record.levelno, record.getMessage()))

    log = logging.getLogger("surprisecli")
    log.addHandler(Forward())
    log.setLevel(logging.INFO)
    threading.Thread(target=listen, daemon=True).start()
    load_job = functools.cache(pickle.loads)
    while True:
        pickled_job, wants_results, task = requests.get()
        results: list[Any] = []
        try:
            attempt(load_job(pickled_job), task, results.append if wants_results else None)
            answer(Outcome(tuple(results)))
        except InputError as error:
            answer(Outcome(error=str(error)))
        except Exception as error:
            answer(Outcome(error=f"{task.name}: unexpected {error!r}; run it alone for details"))
