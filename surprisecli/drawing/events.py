"""Pictures of events: a frame of the digest, and the contact sheet."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2

from surprisecli.arrays import Picture
from surprisecli.drawing.views import label
from surprisecli.io.palette import COLORS
from surprisecli.models.events.grouping import Event

SHEET_EVENTS = 60
"""A contact sheet shows this many of the strongest."""


def clock(seconds: float) -> str:
    """A time as H:MM:SS.s."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def boxed(picture: Picture, event: Event, size: tuple[int, int]) -> Picture:
    """A copy of a frame, at any scale of the displayed `size`, with a local event's box."""
    picture, scale = picture.copy(), picture.shape[1] / size[0]
    if event.kind == "local":
        box = [round(scale * side) for side in (event.x, event.y, event.width, event.height)]
        cv2.rectangle(picture, box, COLORS[220].tolist(), max(2, max(picture.shape) // 320))
    return picture


def digest_frame(picture: Picture, event: Event, time: float) -> Picture:
    """A frame with its event's box and its time in the source."""
    return label(boxed(picture, event, (picture.shape[1], picture.shape[0])), clock(time))


def save_contact_sheet(
    path: Path, events: Sequence[Event], pictures: Mapping[Event, Picture], size: tuple[int, int]
) -> None:
    """Lay out each event's peak frame, strongest first."""
    from matplotlib.figure import Figure

    shown = [(rank, event) for rank, event in enumerate(events, 1) if event in pictures]
    columns = max(1, min(len(shown), 5))
    rows = max(1, math.ceil(len(shown) / columns))
    tall = 2.6 * min(size[1] / size[0], 2)
    figure = Figure(figsize=(2.7 * columns, (tall + 0.35) * rows), dpi=150)
    for index, (rank, event) in enumerate(shown):
        row, column = divmod(index, columns)
        corner = (column + 0.02) / columns, 1 - (row + 0.98) / rows
        axes = figure.add_axes((*corner, 0.96 / columns, tall / (tall + 0.35) / rows))
        axes.imshow(boxed(pictures[event], event, size))
        axes.set_title(f"{rank}. {event.kind} at {clock(event.peak)}", fontsize=9, pad=3)
        axes.set_axis_off()
    if not shown:
        figure.text(0.5, 0.5, "no events", ha="center")
    figure.savefig(path)
