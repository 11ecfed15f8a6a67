"""Running both rounds over all stimuli, and putting their results together."""

import contextlib
import dataclasses
import logging
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

from surprisecli import console
from surprisecli.batch.task import Task
from surprisecli.gaze.options import GazeOptions
from surprisecli.jobs.evaluate.pairs import Item
from surprisecli.jobs.evaluate.tasks import (
    Failure,
    Reading,
    ReadTask,
    Remark,
    Scored,
    ScoreTask,
    Setup,
)
from surprisecli.scoring.gaze import GazePool
from surprisecli.scoring.scores import Scores
from surprisecli.scoring.summary import resampling_unit, summarize
from surprisecli.version import __version__

MAX_THUMBNAILS = 200

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Plan:
    """What to score, and the pictures to draw on the way."""

    items: Sequence[Item]
    sessions: Sequence[Path]
    """Gaze files whose trials are matched to the stimuli by name."""
    maps: dict[str, dict[str, Path]]
    """By stimulus, and by the maps' own name."""
    outputs: dict[str, list[Path]]
    """By stimulus."""
    thumbnails: bool
    resample: str | None


class Evaluation:
    """Gathers the scores, with what was assumed, what was dropped and what failed."""

    def __init__(self, plan: Plan, setup: Setup) -> None:
        self._plan, self._setup = plan, setup
        self.scores: dict[str, Scores] = {}
        self.thumbnails: dict[str, bytes] = {}
        self.failures: list[Failure] = []
        self._readings: dict[str, Reading] = {}
        self._dropped: dict[str, Counter[str]] = {}
        self._remarks: dict[Remark, None] = {}
        self._waiting: deque[str] = deque()  # The stimulus of each task that is under way.

    def run(self, results: Callable[..., Generator[Any]]) -> None:
        """Do all the work through `results`, which is `Batch.results`."""
        count = len(self._plan.items)
        with contextlib.ExitStack() as stack:
            outcomes = results(self._setup, self._tasks(), inputs=count)
            bar = count > 1 and stack.enter_context(console.progress_bar(total=count, unit="file"))
            for outcome in stack.enter_context(contextlib.closing(outcomes)):
                name = self._waiting.popleft()
                for found in [Failure(name, outcome.error)] if outcome.error else outcome.results:
                    self._take(name, found)
                    if bar and isinstance(found, Scored | Failure):
                        bar.update()

    def _tasks(self) -> Iterator[Task | None]:
        plan = self._plan
        if plan.sessions:
            self._waiting.append(name := str(plan.sessions[0]))
            items, sessions = tuple(plan.items), tuple(plan.sessions)
            yield ReadTask(sessions[0], name, items=items, sessions=sessions)
        for item in () if plan.sessions else plan.items:
            self._waiting.append(item.name)
            yield ReadTask(item.path, str(item.path), items=(item,))
        yield None
        readings = list(self._readings.values())
        if not readings:
            return
        observers = {name for reading in readings for name in reading.gaze.observers}
        resampling_unit(plan.resample, len(readings), len(observers))  # Refuse before the work.
        pool = GazePool([r.gaze[r.gaze.shown(r.seconds)] for r in readings])
        for number, (item, gaze, _, seconds, *_) in enumerate(readings):
            self._waiting.append(item.name)
            yield ScoreTask(
                item.path,
                str(item.path),
                tuple(plan.outputs[item.name]),
                item=item,
                gaze=gaze,
                seconds=seconds,
                others=pool.draw(self._setup.seed, without=number),
                maps=plan.maps[item.name],
                alone=len(plan.items) == 1,
                thumbnail=plan.thumbnails and number < MAX_THUMBNAILS,
            )

    def _take(self, name: str, found: Reading | Scored | Failure | Remark) -> None:
        if isinstance(found, Failure):
            _log.error("%s", found.error)
            self.failures.append(found)
        elif isinstance(found, Remark):
            self._remark(*found)
        elif isinstance(found, Reading):
            self._readings[found.item.name] = found
            for remark in found.remarks:
                self._remark(*remark)
        else:
            reading = self._readings[name]
            self.scores[name] = found.scores
            self._dropped[name] = Counter(reading.dropped) + Counter(found.dropped)
            if found.thumbnail:
                self.thumbnails[name] = found.thumbnail
            if (late := self._dropped[name]["past_end"]) > len(reading.gaze) / 4:
                self._remark(
                    f"{name}: {late} points are past its end; check the gaze's clock", True
                )

    def _remark(self, text: str, doubtful: bool = False) -> None:
        if (remark := Remark(text, doubtful)) not in self._remarks:
            self._remarks[remark] = None
            _log.log(logging.WARNING if doubtful else logging.INFO, "%s", text)

    def result(self) -> dict[str, Any]:
        """What `--json` prints. It also logs what a reader of the table must know."""
        result = summarize(self.scores, resample=self._plan.resample)
        for stimulus in result["stimuli"]:
            name = stimulus["name"]
            stimulus |= {"points": self._readings[name].kind, "dropped": dict(self._dropped[name])}
        kinds = {kind for s in result["stimuli"] for kind in s["points"].split(" and ")}
        result["points"] = " and ".join(sorted(kinds))
        result["dropped"] = dict(sum(self._dropped.values(), Counter()))
        result["settings"] |= self._settings()
        self._explain(result)
        result["notes"] = [{"text": r.text, "doubtful": r.doubtful} for r in self._remarks]
        result["failed"] = [failure._asdict() for failure in self.failures]
        return result

    def _settings(self) -> dict[str, Any]:
        setup = self._setup
        unset = dataclasses.asdict(GazeOptions())
        gaze = {
            k: value for k, value in dataclasses.asdict(setup.gaze).items() if value != unset[k]
        }
        fps = setup.fps and float(setup.fps)
        return dataclasses.asdict(setup) | {"gaze": gaze, "fps": fps, "version": __version__}

    def _explain(self, result: dict[str, Any]) -> None:
        if dropped := result["dropped"]:
            counts = (f"{count:,} {reason.replace('_', ' ')}" for reason, count in dropped.items())
            self._remark(f"dropped: {', '.join(counts)}")
        if not all(scores.gaze.px_per_degree for scores in self.scores.values()):
            self._remark("without --px-per-degree, the disc's radius is a tenth of the width")
        if result["models"]["center"]["sauc"]["value"] is None:
            self._remark("shuffled AUC needs the gaze on other stimuli or at other times")
        for model in result["models"]:
            if flat := sum(scores.flat_frames[model] for scores in self.scores.values()):
                self._remark(
                    f"{model} is flat, and scores chance, in {flat:,} of the frames with gaze"
                )
