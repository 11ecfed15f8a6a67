"""What passes between the command and its workers."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from surprisecli.batch.task import Task
from surprisecli.gaze.options import GazeOptions
from surprisecli.jobs.evaluate.pairs import Item
from surprisecli.scoring.gaze import Controls, Gaze
from surprisecli.scoring.scores import Scores


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The settings that all stimuli share. As a job, it does the tasks of both rounds."""

    models: tuple[str, ...]
    gaze: GazeOptions
    size: tuple[int, int] | None
    spatial_weight: float
    start: float
    end: float | None
    fps: Fraction | None
    seed: int

    header = ()

    def __call__(self, task: Task) -> Iterable[Any]:
        """Import here what only the workers need."""
        if isinstance(task, ReadTask):
            from surprisecli.jobs.evaluate.reading import read

            return read(task, self)
        from surprisecli.jobs.evaluate.scoring import score

        assert isinstance(task, ScoreTask)
        return [score(task, self)]


@dataclass(frozen=True, kw_only=True)
class ReadTask(Task):
    """Read one stimulus's own gaze files, or the `sessions` for any number of stimuli."""

    items: tuple[Item, ...]
    sessions: tuple[Path, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ScoreTask(Task):
    """Score one stimulus, and draw its gaze in the task's outputs."""

    item: Item
    gaze: Gaze
    seconds: float
    others: Controls | None
    maps: dict[str, Path]
    """By name: a file, or a folder to look in."""
    alone: bool
    thumbnail: bool


class Remark(NamedTuple):
    """Something that was assumed. It is `doubtful` if the user should check it."""

    text: str
    doubtful: bool = False


class Failure(NamedTuple):
    """A stimulus or a gaze file that could not be used."""

    name: str
    error: str


class Reading(NamedTuple):
    """The first round's result."""

    item: Item
    gaze: Gaze
    kind: str
    seconds: float
    """The clip's length by its header. Only decoding tells for sure."""
    dropped: dict[str, int]
    remarks: tuple[Remark, ...]


class Scored(NamedTuple):
    """The second round's result."""

    scores: Scores
    dropped: dict[str, int]
    thumbnail: bytes | None
    """A JPEG of gaze over the map."""
