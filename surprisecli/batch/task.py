"""What the batch runner asks of a job."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

Row = Sequence[object]
"""The cells of a CSV row, or many rows as text from `csv_block`."""


def ignore_progress(done: int, total: int | None) -> None:
    """Stand in for a progress bar where nobody is watching."""


@dataclass(frozen=True)
class Task:
    """One input, and where its results go."""

    source: Path
    """The input's absolute path."""
    name: str
    """The input as the user named it, for the `file` column and for messages."""
    outputs: tuple[Path, ...] = ()
    """Files to write; the lower-case suffix gives the format. These are temporary names, which
    the runner replaces with the final ones when the job has ended well. It writes CSV itself."""
    threads: int = 1
    """How many cores the job may keep busy."""
    progress: Callable[[int, int | None], None] = ignore_progress
    """Call with the number of frames done and their total, if known."""


class Job(Protocol):
    """A command's settings and its work on one input. It is pickled to reach other processes."""

    @property
    def header(self) -> Sequence[str]:
        """The names of the CSV columns. A job without any gives objects: see `Batch.results`."""

    def __call__(self, task: Task) -> Iterable[Row]:
        """Write the task's outputs and give its CSV rows. Raise `InputError` for a bad input."""
