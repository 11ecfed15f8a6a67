"""Redraw Figures 3 and 4 of Gkioulekas, Evangelopoulos and Maragos (ICIP 2010) with our detector.

Figure 3 needs a folder with the Oxford sequences boat, graf, bikes, leuven and ubc. Figure 4
shows a photograph of your choice and a generated image of squares.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import NDArray

from surprisecli import detect_regions
from surprisecli.errors import InputError
from surprisecli.io.files import check_outputs, whole_files
from surprisecli.io.images import read_image
from surprisecli.io.oxford import read_sequence
from surprisecli.metrics.repeatability import repeatability
from surprisecli.models.regions.detector import Measure

COLORS: dict[Measure, str] = {"entropy": "#0072b2", "surprise": "#d55e00"}
PANELS = {
    "boat": "(a) Scale and rotation",
    "graf": "(b) Viewpoint",
    "bikes": "(c) Blur",
    "leuven": "(d) Lighting",
    "ubc": "(e) Compression",
}


def repeatability_figure(folder: Path) -> Figure:
    """Figure 3: the score of each sequence's first image against the five others."""
    figure = Figure(figsize=(13, 3.2), layout="constrained")
    panels = figure.subplots(1, len(PANELS), sharey=True)
    for axes, (sequence, title) in zip(panels, PANELS.items(), strict=True):
        images, homographies = read_sequence(folder / sequence)
        numbers = range(2, len(images) + 1)
        for measure, color in COLORS.items():
            first, *others = (detect_regions(image, measure=measure).circles for image in images)
            scores = [
                repeatability(first, other, matrix, shape=images[0].shape, other_shape=image.shape)
                for other, matrix, image in zip(others, homographies, images[1:], strict=True)
            ]
            shares = 100 * np.array([(score.repeatability, score.chance) for score in scores])
            axes.plot(numbers, shares[:, 0], "o-", color=color, label=measure)
            axes.plot(numbers, shares[:, 1], ":", color=color, label=f"{measure}, by chance")
        axes.set(title=title, xlabel=f"Image of {sequence}", xticks=numbers, ylim=(0, 100))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
    panels[0].set_ylabel("Repeatability (%)")
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
    return figure


def squares() -> NDArray[np.uint8]:
    """Six white squares on black."""
    image = np.zeros((300, 400, 3), np.uint8)
    for y in (80, 220):
        for x in (80, 200, 320):
            image[y - 20 : y + 20, x - 20 : x + 20] = 255
    return image


def regions_figure(photograph: NDArray[np.uint8]) -> Figure:
    """Figure 4: the strongest regions of each measure."""
    figure = Figure(figsize=(9, 7), layout="constrained")
    rows = [("photograph", photograph, 40), ("generated squares", squares(), 6)]
    for panels, (name, image, count) in zip(figure.subplots(2, 2), rows, strict=True):
        for axes, measure in zip(panels, COLORS, strict=True):
            circles = detect_regions(image, measure=measure, count=count).circles
            axes.imshow(image)
            axes.autoscale(False)
            for x, y, radius in circles:
                axes.add_patch(Circle((x, y), radius, fill=False, color="#ffd400", linewidth=1.2))
            axes.plot(*circles.T[:2], "+", color="#ff3030", markersize=5)
            axes.set_title(f"{measure.capitalize()}: {name}")
            axes.set_axis_off()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oxford", type=Path, help="the folder of Oxford sequences")
    parser.add_argument("photograph", type=Path, help="the natural image of Figure 4")
    parser.add_argument("out", type=Path, help="the folder for figure3.png and figure4.png")
    parser.add_argument("--overwrite", action="store_true", help="replace figures that exist")
    arguments = parser.parse_args()
    outputs = [arguments.out / f"figure{number}.png" for number in (3, 4)]
    try:
        check_outputs(outputs, [arguments.photograph], arguments.overwrite)
        photograph = read_image(arguments.photograph)
        with whole_files(outputs) as (third, fourth):
            repeatability_figure(arguments.oxford).savefig(third, dpi=150)
            regions_figure(photograph).savefig(fourth, dpi=150)
    except InputError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
