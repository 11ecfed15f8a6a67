"""Messages and progress on stderr. The library logs; this decides how the command shows it."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

_log = logging.getLogger(__package__)


class _AboveProgress(logging.Handler):
    """Writes each message as one line, without tearing a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        level = "note" if record.levelno < logging.WARNING else record.levelname.lower()
        message = "\\n".join(record.getMessage().splitlines())
        tqdm.write(f"{level}: {message}", file=sys.stderr)


def show_log() -> None:
    """Send notes, warnings and errors to stderr."""
    _log.handlers = [_AboveProgress()]
    _log.setLevel(logging.INFO)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # It frets about a read-only home.


def silence() -> None:
    """Leave only errors."""
    _log.setLevel(logging.ERROR)


def progress_bar(items: Iterable[Any] | None = None, *, total: int | None = None, unit: str) -> Any:
    """A bar with rate and time left, shown only on a terminal and never when silenced."""
    hidden = None if _log.isEnabledFor(logging.INFO) else True
    return tqdm(items, total=total, unit=unit, disable=hidden, leave=False, dynamic_ncols=True)


def describe(error: BaseException) -> str:
    """Say what went wrong, without the error numbers of the operating system."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def confirm(question: str) -> bool:
    """Ask a yes-or-no question on a terminal. Anywhere else the answer is no."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
