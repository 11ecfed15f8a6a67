"""A clip's map over time, with thumbnails of its peaks."""

from array import array
from pathlib import Path
from typing import NamedTuple

import numpy as np

from surprisecli.arrays import Floats32, Picture
from surprisecli.drawing.views import overlay, shrink

_PEAKS = 5
_STRETCHES = 48  # Each keeps its best frame, so memory does not grow with the clip.
_THUMBNAIL = 320
_POINTS = 4000


class _Peak(NamedTuple):
    height: float
    time: float
    picture: Picture
    master: Floats32


class Timeline:
    """Collects frames as they pass, and draws the picture at the end."""

    def __init__(self, title: str, model: str, size: tuple[int, int]) -> None:
        self._title, self._model = title, model
        width, height = (max(1, round(side * _THUMBNAIL / max(size))) for side in size)
        self._thumbnail = width, height
        self._series = array("d")
        self._best: list[_Peak] = []
        self._stretch = 1  # In frames.

    def add(self, time: float, picture: Picture, master: Floats32) -> None:
        """Take the next frame."""
        count, height = len(self._series) // 3, float(master.max())
        self._series.extend((time, float(master.mean()), height))
        if count == self._stretch * _STRETCHES:
            pairs = zip(self._best[::2], self._best[1::2], strict=True)
            self._best = [max(pair, key=lambda peak: peak.height) for pair in pairs]
            self._stretch *= 2
        index = count // self._stretch
        if index == len(self._best) or height > self._best[index].height:
            half = shrink(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
            self._best[index:] = [_Peak(height, time, half, master)]

    def peaks(self) -> list[_Peak]:
        """The highest frames that are a tenth of the clip apart, in order of time."""
        gap, chosen = (self._series[-3] - self._series[0]) / 10, list[_Peak]()
        for peak in sorted(self._best, key=lambda peak: -peak.height):
            if len(chosen) < _PEAKS and all(abs(peak.time - other.time) > gap for other in chosen):
                chosen.append(peak)
        return sorted(chosen, key=lambda peak: peak.time)

    def save(self, path: Path) -> None:
        """Write the picture."""
        from matplotlib.figure import Figure

        peaks = self.peaks()
        row = 2 * min(self._thumbnail[1] / self._thumbnail[0], 1.3) + 0.3
        figure = Figure(figsize=(10, 2.7 + row), dpi=150, layout="constrained")
        grid = figure.add_gridspec(2, len(peaks), height_ratios=(row, 2.2))
        figure.suptitle(self._title.encode(errors="replace").decode(), parse_math=False)
        axes = figure.add_subplot(grid[1, :])
        series = np.reshape(self._series, (-1, 3))
        starts = np.arange(0, len(series), len(series) // _POINTS + 1)
        times, (means, heights) = series[starts, 0], np.maximum.reduceat(series[:, 1:], starts).T
        axes.plot(times, heights, color="#bc3754", linewidth=1.2, label="highest cell")
        axes.fill_between(times, means, color="#420a68", linewidth=0, label="mean")
        axes.set(xlabel="time (s)", ylabel=self._model, ylim=(0, 1.12), xmargin=0.01)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, ncols=2, loc="lower right", bbox_to_anchor=(1, 0.96))
        for number, peak in enumerate(peaks, 1):
            axes.plot(peak.time, peak.height, "o", color="black", markersize=3.5)
            above = {"xytext": (0, 4), "textcoords": "offset points", "ha": "center"}
            axes.annotate(str(number), (peak.time, peak.height), **above)  # type: ignore[arg-type]
            panel = figure.add_subplot(grid[0, number - 1])
            panel.imshow(overlay(shrink(peak.picture, self._thumbnail), peak.master))
            panel.set_title(f"{number}: {peak.time:.2f} s", fontsize=10)
            panel.set_axis_off()
        figure.savefig(path)
