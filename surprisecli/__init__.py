"""Find what is surprising in video and images, by Bayesian surprise.

Each name loads its module on first use, so the command does not pay for what it does not run.
"""

import importlib
from typing import TYPE_CHECKING, Any

from surprisecli.errors import InputError as InputError
from surprisecli.version import __version__ as __version__

if TYPE_CHECKING:
    from surprisecli.beliefs.cascade import GammaCascade as GammaCascade
    from surprisecli.beliefs.gamma import gamma_kl as gamma_kl
    from surprisecli.beliefs.gamma import rate_surprise as rate_surprise
    from surprisecli.beliefs.histograms import histogram_kl as histogram_kl
    from surprisecli.drawing.notebook import draw_overlay as draw_overlay
    from surprisecli.eyetracking.events.detect import label_samples as label_samples
    from surprisecli.eyetracking.options import GazeOptions as GazeOptions
    from surprisecli.eyetracking.placement.points import Stimulus as Stimulus
    from surprisecli.eyetracking.placement.points import gaze_points as gaze_points
    from surprisecli.eyetracking.read import read_gaze as read_gaze
    from surprisecli.eyetracking.recording import Label as Label
    from surprisecli.io.images import read_image as read_image
    from surprisecli.io.oxford import read_homography as read_homography
    from surprisecli.io.stored_maps import read_maps as read_maps
    from surprisecli.metrics.agreement import agreement as agreement
    from surprisecli.metrics.gaze import Gaze as Gaze
    from surprisecli.metrics.repeatability import repeatability as repeatability
    from surprisecli.metrics.scorer import Scorer as Scorer
    from surprisecli.metrics.scorer import score_maps as score_maps
    from surprisecli.metrics.summary import summarize as summarize
    from surprisecli.models.base import Maps as Maps
    from surprisecli.models.events.grouping import Event as Event
    from surprisecli.models.map_set import MapSet as MapSet
    from surprisecli.models.regions.detector import Regions as Regions
    from surprisecli.models.ssim.score import SsimReference as SsimReference
    from surprisecli.models.video.settings import VideoSettings as VideoSettings
    from surprisecli.models.video.stream import VideoStream as VideoStream
    from surprisecli.pipelines.clips import read_frames as read_frames
    from surprisecli.pipelines.evaluate.findings import Evaluation as Evaluation
    from surprisecli.pipelines.evaluate.run import evaluate as evaluate
    from surprisecli.pipelines.image import image_attention as image_attention
    from surprisecli.pipelines.image import image_map as image_map
    from surprisecli.pipelines.prune import find_events as find_events
    from surprisecli.pipelines.regions import compare_regions as compare_regions
    from surprisecli.pipelines.regions import detect_regions as detect_regions
    from surprisecli.pipelines.saccades import find_saccades as find_saccades
    from surprisecli.pipelines.ssim.clips import clip_ssim as clip_ssim
    from surprisecli.pipelines.ssim.pairs import score_pairs as score_pairs
    from surprisecli.pipelines.ssim.stills import weighted_ssim as weighted_ssim
    from surprisecli.pipelines.video import analyse_video as analyse_video
    from surprisecli.pipelines.video import stream_video as stream_video
    from surprisecli.pipelines.video import video_maps as video_maps

_MODULES = {
    "beliefs.cascade": ["GammaCascade"],
    "beliefs.gamma": ["gamma_kl", "rate_surprise"],
    "beliefs.histograms": ["histogram_kl"],
    "drawing.notebook": ["draw_overlay"],
    "eyetracking.events.detect": ["label_samples"],
    "eyetracking.options": ["GazeOptions"],
    "eyetracking.placement.points": ["Stimulus", "gaze_points"],
    "eyetracking.read": ["read_gaze"],
    "eyetracking.recording": ["Label"],
    "io.images": ["read_image"],
    "io.oxford": ["read_homography"],
    "io.stored_maps": ["read_maps"],
    "metrics.agreement": ["agreement"],
    "metrics.gaze": ["Gaze"],
    "metrics.repeatability": ["repeatability"],
    "metrics.scorer": ["Scorer", "score_maps"],
    "metrics.summary": ["summarize"],
    "models.base": ["Maps"],
    "models.events.grouping": ["Event"],
    "models.map_set": ["MapSet"],
    "models.regions.detector": ["Regions"],
    "models.ssim.score": ["SsimReference"],
    "models.video.settings": ["VideoSettings"],
    "models.video.stream": ["VideoStream"],
    "pipelines.clips": ["read_frames"],
    "pipelines.evaluate.findings": ["Evaluation"],
    "pipelines.evaluate.run": ["evaluate"],
    "pipelines.image": ["image_attention", "image_map"],
    "pipelines.prune": ["find_events"],
    "pipelines.regions": ["compare_regions", "detect_regions"],
    "pipelines.saccades": ["find_saccades"],
    "pipelines.ssim.clips": ["clip_ssim"],
    "pipelines.ssim.pairs": ["score_pairs"],
    "pipelines.ssim.stills": ["weighted_ssim"],
    "pipelines.video": ["analyse_video", "stream_video", "video_maps"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = ["InputError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
