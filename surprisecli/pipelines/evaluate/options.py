"""The options of an evaluation that all its stimuli share."""

from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from surprisecli.eyetracking.options import GazeOptions
from surprisecli.models.video.settings import VideoSettings
from surprisecli.version import __version__

DEFAULT_MODELS = ("surprise", "paper", "saliency", "entropy", "center")


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions:
    """`evaluate` explains each of them."""

    models: tuple[str, ...]
    gaze: GazeOptions
    settings: VideoSettings
    start: float
    end: float | None
    fps: Fraction | None
    seed: int

    def as_json(self) -> dict[str, Any]:
        """For the result. Of the gaze options, it has only those that were given."""
        found, unset = asdict(self), asdict(GazeOptions())
        found["gaze"] = {
            name: value for name, value in found["gaze"].items() if value != unset[name]
        }
        model = {name: value for name, value in found.pop("settings").items() if name != "channels"}
        return found | model | {"fps": self.fps and float(self.fps), "version": __version__}
