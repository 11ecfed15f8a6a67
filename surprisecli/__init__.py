"""Find what is surprising in video and images, by Bayesian surprise.

Each name loads its module on first use, so the command does not pay for what it does not run.
"""

import importlib
from typing import TYPE_CHECKING, Any

from surprisecli.errors import InputError as InputError
from surprisecli.version import __version__ as __version__

if TYPE_CHECKING:
    from surprisecli.jobs.clips import read_frames as read_frames
    from surprisecli.models.events import Event as Event
    from surprisecli.models.events import find_events as find_events
    from surprisecli.models.regions import Regions as Regions
    from surprisecli.models.regions import detect_regions as detect_regions
    from surprisecli.models.video import Maps as Maps
    from surprisecli.models.video import VideoSettings as VideoSettings
    from surprisecli.models.video import VideoStream as VideoStream
    from surprisecli.models.video import video_maps as video_maps

_MODULES = {
    "jobs.clips": ["read_frames"],
    "models.events": ["Event", "find_events"],
    "models.regions": ["Regions", "detect_regions"],
    "models.video": ["Maps", "VideoSettings", "VideoStream", "video_maps"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
