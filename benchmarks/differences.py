"""What each difference between the default model and the paper's is worth.

Usage: python -m benchmarks.differences DATA_FOLDER

Each row undoes one difference, and keeps all the others.
"""

import math
import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import heading, report
from surprisecli import Stimulus, VideoSettings, gaze_points, read_frames, score_maps
from surprisecli.io.kinds import VIDEO_SUFFIXES
from surprisecli.models.video.change import ChangeRecipe
from surprisecli.models.video.front_end import FrontEnd
from surprisecli.models.video.recipes import PAPER
from surprisecli.models.video.surprise import SurpriseModel
from surprisecli.parallel.cores import usable_cores
from surprisecli.parallel.workers import Workers
from tests.models.video import stimuli

SETS = "hevc", "faces", "ascmn"
UNDONE = {
    "Nothing": {},
    "Camera compensation": {"change": ChangeRecipe(band_pass=True)},
    "Band-pass detectors, and cuts": {
        "change": ChangeRecipe(compensated=True),
        "gains": PAPER.gains,
    },
    "Inhibition of common motion": {"inhibition": PAPER.inhibition},
    "The present feature": {"present": PAPER.present},
    "Growing time constants": {"stage_ratio": PAPER.stage_ratio},
    "Habituation": {"habituation": PAPER.habituation},
    "Blur": {"blur": PAPER.blur},
    "Short leak": {"leak": PAPER.leak},
    "Afterglow": {"afterglow": PAPER.afterglow},
}


def run(names, timed_frames):
    """The master maps of these variants, as (variants, frames, rows, columns)."""
    recipes = (SurpriseModel.recipe._replace(**UNDONE[name]) for name in names)
    variants = (type("Variant", (SurpriseModel,), {"recipe": recipe}) for recipe in recipes)
    models = [variant((640, 480), VideoSettings()) for variant in variants]
    front_end = FrontEnd((640, 480), [model.change for model in models])
    observations = (front_end.observe(*frame) for frame in timed_frames)
    return np.array([[m.update(seen).master for m in models] for seen in observations]).swapaxes(
        0, 1
    )


def clips_in(folder):
    return [path for path in sorted(folder.iterdir()) if path.suffix in VIDEO_SUFFIXES]


def gaze_on(clip):
    size = next(read_frames(clip))[0].display_size
    return gaze_points([clip.with_suffix(".csv")], Stimulus(clip.name, size, math.inf))


def scores_on(clip):
    """Each variant's shuffled AUC and NSS."""
    times = []
    maps = run(UNDONE, (times.append(time) or (frame, time) for frame, time in read_frames(clip)))
    others = [gaze_on(other) for other in clips_in(clip.parent) if other != clip]
    scores = score_maps(
        dict(zip(UNDONE, maps, strict=True)), gaze_on(clip), times=times, others=others
    )
    return np.transpose([scores.metrics[metric].whole for metric in ("sauc", "nss")])


def behavior(name):
    def maps_of(frames, rate):
        return run([name], zip(frames, np.arange(len(frames)) / rate, strict=True))[0]

    ground, other = stimuli.texture(0), stimuli.texture(1)
    return (
        f"{1000 * stimuli.lag(maps_of, ground)[1]:.0f}",
        f"{stimuli.followed_patch(maps_of, ground, other):.1f}",
        f"{stimuli.odd_direction(maps_of, ground):.2f}",
        f"{stimuli.blinking(maps_of, ground):.2f}",
    )


def main(data):
    with Workers(len(UNDONE), jobs=usable_cores(), scheduler=None) as workers:
        each = partial(workers.map, name=str)
        by_set = [
            np.mean([o.value for _, o in each(scores_on, clips_in(data / "video_gaze" / name))], 0)
            for name in SETS
        ]
        heading("Undone", *(f"`{name}`" for name in SETS), "Lag, ms", "Followed", "Odd", "Blinking")
        for row, (name, outcome) in enumerate(each(behavior, UNDONE)):
            report(
                name, *("{:.3f} / {:.2f}".format(*found[row]) for found in by_set), *outcome.value
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
