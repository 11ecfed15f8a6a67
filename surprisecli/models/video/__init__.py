"""The models of moving pictures: Itti and Baldi's surprise, and its baselines."""

from surprisecli.models.video.maps import Maps
from surprisecli.models.video.settings import VideoSettings
from surprisecli.models.video.stream import VideoStream, video_maps

__all__ = ["Maps", "VideoSettings", "VideoStream", "video_maps"]
