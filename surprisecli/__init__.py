"""Find what is surprising in video and images, by Bayesian surprise.

Each name loads its module on first use, so the command does not pay for what it does not run.
"""

import importlib
from typing import TYPE_CHECKING, Any

from surprisecli.errors import InputError as InputError
from surprisecli.version import __version__ as __version__

if TYPE_CHECKING:
    from surprisecli.gaze.detect import label_samples as label_samples
    from surprisecli.gaze.options import GazeOptions as GazeOptions
    from surprisecli.gaze.points import Stimulus as Stimulus
    from surprisecli.gaze.points import gaze_points as gaze_points
    from surprisecli.gaze.read import read_gaze as read_gaze
    from surprisecli.gaze.recording import Label as Label
    from surprisecli.jobs.clips import read_frames as read_frames
    from surprisecli.media.images import read_image as read_image
    from surprisecli.media.oxford import read_homography as read_homography
    from surprisecli.models.events import Event as Event
    from surprisecli.models.events import find_events as find_events
    from surprisecli.models.regions import Regions as Regions
    from surprisecli.models.regions import detect_regions as detect_regions
    from surprisecli.models.ssim_score import SsimReference as SsimReference
    from surprisecli.models.ssim_score import weighted_ssim as weighted_ssim
    from surprisecli.models.still.attention import image_attention as image_attention
    from surprisecli.models.still.attention import image_map as image_map
    from surprisecli.models.video import Maps as Maps
    from surprisecli.models.video import VideoSettings as VideoSettings
    from surprisecli.models.video import VideoStream as VideoStream
    from surprisecli.models.video import video_maps as video_maps
    from surprisecli.scoring.agreement import agreement as agreement
    from surprisecli.scoring.gaze import Gaze as Gaze
    from surprisecli.scoring.repeatability import repeatability as repeatability
    from surprisecli.scoring.scorer import Scorer as Scorer
    from surprisecli.scoring.scorer import score_maps as score_maps
    from surprisecli.scoring.summary import summarize as summarize

_MODULES = {
    "gaze.detect": ["label_samples"],
    "gaze.options": ["GazeOptions"],
    "gaze.points": ["Stimulus", "gaze_points"],
    "gaze.read": ["read_gaze"],
    "gaze.recording": ["Label"],
    "jobs.clips": ["read_frames"],
    "media.images": ["read_image"],
    "media.oxford": ["read_homography"],
    "models.events": ["Event", "find_events"],
    "models.regions": ["Regions", "detect_regions"],
    "models.ssim_score": ["SsimReference", "weighted_ssim"],
    "models.still.attention": ["image_attention", "image_map"],
    "models.video": ["Maps", "VideoSettings", "VideoStream", "video_maps"],
    "scoring.agreement": ["agreement"],
    "scoring.repeatability": ["repeatability"],
    "scoring.gaze": ["Gaze"],
    "scoring.scorer": ["Scorer", "score_maps"],
    "scoring.summary": ["summarize"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
