"""Running the steps of a pipeline side by side."""

import contextlib
import queue
import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


@contextlib.contextmanager
def ahead(items: Iterable[T], *, depth: int, may_hang: bool = False) -> Iterator[Iterator[T]]:
    """Give the same items, made up to `depth` ahead on a thread of their own.

    Leaving the block stops the thread, and waits for it unless it `may_hang` on a pipe.
    """
    ready: queue.Queue[list[T] | BaseException] = queue.Queue(depth)
    stop = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                ready.put([item])
                if stop.is_set():
                    return
            ready.put([])
        except BaseException as error:
            ready.put(error)

    def consume() -> Iterator[T]:
        while found := ready.get():
            if isinstance(found, BaseException):
                raise found
            yield found.pop()

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        yield consume()
    finally:
        stop.set()
        with contextlib.suppress(queue.Empty):
            while True:
                ready.get_nowait()
        thread.join(0.2 if may_hang else None)
