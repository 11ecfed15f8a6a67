"""Redraw Figures 2 and 3 of Itti and Baldi (2005) from the engine.

Usage: python scripts/video_figures.py OUTPUT.png
"""

import sys

import numpy as np

from surprisecli import VideoSettings, VideoStream

FRAME = 0.033185
Y, X = np.indices((480, 640))
CELL = 15, 20  # The stimuli are centered on this cell.
CENTER_Y, CENTER_X = (16 * index + 7.5 for index in CELL)
GRATING_ON = np.repeat([0, 1, 0, 1, 0, 1, 0], [4, 8, 4, 8, 30, 8, 12]).astype(bool)


def grating_frames():
    """A grating flashed three times for 8 frames, with gaps of 4 and 30."""
    patch = np.hypot(X - CENTER_X, Y - CENTER_Y) < 40
    grating = (128 + 120 * patch * np.sin(2 * np.pi * X / 16)).astype(np.uint8)
    return [grating if on else np.full_like(grating, 128) for on in GRATING_ON]


def dot_frames(spacing):
    """Fifteen frames of white dots on black. A wide spacing leaves only the one at the center."""
    dx, dy = ((d + spacing / 2) % spacing - spacing / 2 for d in (X - CENTER_X, Y - CENTER_Y))
    return [np.uint8(255) * (np.hypot(dx, dy) < 10)] * 15


def responses(frames, prior, model="paper"):
    """Temporal, spatial and total surprise (the paper's Eq. 8) at the central cell."""
    stream = VideoStream(model, VideoSettings(channels=True, prior=prior))
    maps = [stream.update(frame, i * FRAME).channels for i, frame in enumerate(frames)]
    temporal, spatial = (
        np.array([m[part][CELL] for m in maps]) for part in ("temporal", "spatial")
    )
    return temporal, spatial, np.cbrt(temporal + spatial / 20)


def main(path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 6), dpi=110, layout="constrained")
    panels = figure.subplots(3, 3, sharex="col", sharey="row", width_ratios=(2.4, 1, 1))
    cases = {
        "Figure 2: a grating, on where shaded": responses(grating_frames(), "first-frame"),
        "Figure 3a: one dot": responses(dot_frames(2000), "black"),
        "Figure 3b: an array of dots": responses(dot_frames(48), "black"),
    }
    for column, (title, curves) in zip(panels.T, cases.items(), strict=True):
        column[0].set_title(title)
        column[-1].set_xlabel("frame")
        for axes, curve, color in zip(column, curves, ("teal", "green", "firebrick"), strict=True):
            axes.plot(curve, ".-", color=color, markersize=4)
            axes.spines[["top", "right"]].set_visible(False)
    for axes, name in zip(
        panels[:, 0], ("temporal (nats)", "spatial (nats)", "total"), strict=True
    ):
        axes.set_ylabel(name)
        shade = {"step": "mid", "color": "0.9", "transform": axes.get_xaxis_transform()}
        axes.fill_between(range(len(GRATING_ON)), GRATING_ON, zorder=0, **shade)
    figure.savefig(path)


if __name__ == "__main__":
    main(sys.argv[1])
