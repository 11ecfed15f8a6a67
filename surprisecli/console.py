"""Messages, progress and questions on stderr.

The library only logs. It shows progress or asks a question only after the command has called
`attach`, so it never does either in a notebook or a worker process.
"""

import logging
import sys
import threading
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

_log = logging.getLogger(__package__)


class _Bar(tqdm):
    _lock = threading.RLock()  # tqdm's own lock is a semaphore, which a stopped worker would leak.


class _Console(logging.Handler):
    """Writes each message as one line, without tearing a progress bar."""

    shows_progress = True

    def emit(self, record: logging.LogRecord) -> None:
        level = "note" if record.levelno < logging.WARNING else record.levelname.lower()
        message = "\\n".join(record.getMessage().splitlines())
        _Bar.write(f"{level}: {message}", file=sys.stderr)


_console = _Console()


def attach() -> None:
    """Send notes, warnings, errors and progress to stderr."""
    _log.handlers, _console.shows_progress = [_console], True
    _log.setLevel(logging.INFO)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # It frets about a read-only home.


def silence() -> None:
    """Leave only errors."""
    _log.setLevel(logging.ERROR)
    hide_progress()


def hide_progress() -> None:
    """Draw no more progress bars."""
    _console.shows_progress = False


def progress_bar(items: Iterable[Any], *, total: int | None, unit: str) -> Any:
    """The same items, with a bar of their rate and the time left if stderr is a terminal."""
    hidden = None if _console in _log.handlers and _console.shows_progress else True
    return _Bar(items, total=total, unit=unit, disable=hidden, leave=False, dynamic_ncols=True)


def confirm(question: str) -> bool:
    """Ask a yes-or-no question on a terminal. Anywhere else the answer is no."""
    if not (_console in _log.handlers and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
