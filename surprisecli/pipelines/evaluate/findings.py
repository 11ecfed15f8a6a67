"""Gathering the scores of an evaluation, with what was assumed or dropped and what failed."""

import dataclasses
import logging
from collections import Counter

from surprisecli.errors import InputError, describe
from surprisecli.eyetracking.recording import Note
from surprisecli.metrics.scores import Scores
from surprisecli.metrics.summary import Json, summarize
from surprisecli.parallel.worker import Outcome
from surprisecli.pipelines.evaluate.options import EvaluationOptions
from surprisecli.pipelines.evaluate.reading import Reading
from surprisecli.pipelines.evaluate.tables import aligned, table

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, repr=False)
class Evaluation:
    """The result of `evaluate`. Printing it shows the command's table."""

    summary: Json
    """What `--json` prints."""
    scores: dict[str, Scores]
    """Each stimulus's scores, point by point."""

    def table(self, by: str = "model") -> str:
        """The scores as text, by "model", "stimulus", "observer" or "pair"."""
        return aligned(table(self.summary, by))

    def __repr__(self) -> str:
        return self.table()


class Findings:
    """Takes each outcome as it comes. If the stimulus is `alone`, its fault is raised."""

    def __init__(self, *, alone: bool) -> None:
        self.alone = alone
        self.readings: dict[str, Reading] = {}
        self.scores: dict[str, Scores] = {}
        self.thumbnails: dict[str, bytes] = {}
        self._dropped: dict[str, Counter[str]] = {}
        self._failures: list[dict[str, str]] = []
        self._notes: dict[Note, None] = {}

    def add_reading(self, name: str, outcome: Outcome) -> None:
        """Take the outcome of `read_stimulus`."""
        if self._succeeded(name, outcome):
            self.readings[name] = outcome.value
            for note in outcome.value.notes:
                self._note(*note)

    def add_sessions(self, name: str, outcome: Outcome) -> None:
        """Take the outcome of `read_sessions`."""
        if self._succeeded(name, outcome):
            readings, failures, notes = outcome.value
            for culprit, error in failures.items():
                self._fail(culprit, error)
            for reading in readings:
                self.add_reading(reading.item.name, Outcome(reading))
            for note in notes:
                self._note(*note)

    def add_scores(self, name: str, outcome: Outcome) -> None:
        """Take the outcome of `score`."""
        if not self._succeeded(name, outcome):
            return
        reading, scored = self.readings[name], outcome.value
        self.scores[name] = scored.scores
        self._dropped[name] = Counter(reading.dropped) + Counter(scored.dropped)
        if scored.thumbnail:
            self.thumbnails[name] = scored.thumbnail
        if (late := self._dropped[name]["past_end"]) > len(reading.gaze) / 4:
            self._note(f"{name}: {late} points are past its end; check the gaze's clock", True)

    def _succeeded(self, name: str, outcome: Outcome) -> bool:
        if outcome.error and self.alone:
            raise outcome.error
        if outcome.error:
            self._fail(name, outcome.error)
        return not outcome.error

    def _fail(self, name: str, error: InputError) -> None:
        _log.error("%s", describe(error))
        self._failures.append({"name": name, "error": describe(error)})

    def _note(self, text: str, doubtful: bool = False) -> None:
        if (note := Note(text, doubtful)) not in self._notes:
            self._notes[note] = None
            _log.log(note.level, "%s", text)

    def summarize(self, options: EvaluationOptions, resample: str | None) -> Evaluation:
        """The whole result. It also logs what a reader of the table must know."""
        result = summarize(self.scores, resample=resample)
        for stimulus in result["stimuli"]:
            name = stimulus["name"]
            stimulus |= {"points": self.readings[name].kind, "dropped": dict(self._dropped[name])}
        kinds = {kind for s in result["stimuli"] for kind in s["points"].split(" and ")}
        result["points"] = " and ".join(sorted(kinds))
        result["dropped"] = dict(sum(self._dropped.values(), Counter()))
        result["settings"] |= options.as_json()
        self._explain(result)
        result["notes"] = [note._asdict() for note in self._notes]
        result["failed"] = self._failures
        return Evaluation(result, self.scores)

    def _explain(self, result: Json) -> None:
        if dropped := result["dropped"]:
            counts = (f"{count:,} {reason.replace('_', ' ')}" for reason, count in dropped.items())
            self._note(f"dropped: {', '.join(counts)}")
        if not all(scores.gaze.px_per_degree for scores in self.scores.values()):
            self._note("without --px-per-degree, the disc's radius is a tenth of the width")
        if result["models"]["center"]["sauc"]["value"] is None:
            self._note("shuffled AUC needs the gaze on other stimuli or at other times")
        for model in result["models"]:
            if flat := sum(scores.flat_frames[model] for scores in self.scores.values()):
                self._note(
                    f"{model} is flat, and scores chance, in {flat:,} of the frames with gaze"
                )
