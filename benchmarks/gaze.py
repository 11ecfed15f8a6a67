"""Saccade detection against expert labels, and the speed of reading gaze, beside two peers.

python -m benchmarks.gaze agreement FOLDER [--peers PYTHON]   the labelled Lund recordings
python -m benchmarks.gaze speed [--peers PYTHON]              generated files

PYTHON is the interpreter of an environment that has remodnav and pymovements.
"""

import argparse
import csv
import logging
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PX_PER_DEGREE = 31.5
CODERS = ("label_mn", "label_ra")

Recording = dict[str, NDArray]
Detector = Callable[[NDArray, NDArray, NDArray], NDArray]


def read_labelled(folder: Path) -> Iterator[Recording]:
    for path in sorted(folder.glob("*.csv")):
        with path.open() as file:
            rows = list(csv.DictReader(file))
        found = {
            key: np.array([float(r[key] or "nan") for r in rows]) for key in ("t_ms", "x", "y")
        }
        yield found | {coder: np.array([row[coder] for row in rows]) for coder in CODERS}


def kappa(one: NDArray, other: NDArray) -> float:
    """Cohen's kappa of two yes-or-no labellings."""
    chance = one.mean() * other.mean() + (1 - one.mean()) * (1 - other.mean())
    return ((one == other).mean() - chance) / (1 - chance)


def report(name: str, recordings: Sequence[Recording], detector: Detector, every: int = 1) -> None:
    """Print kappa against each coder: over all samples, then as a mean over recordings."""
    recordings = [{key: values[::every] for key, values in r.items()} for r in recordings]
    found = [detector(r["t_ms"] / 1000, r["x"], r["y"]) for r in recordings]
    pooled, means = [], []
    for coder in CODERS:
        both = zip(found, recordings, strict=True)
        pairs = [(ours, r[coder] == "saccade") for ours, r in both if r[coder][0]]
        pooled.append(kappa(*map(np.concatenate, zip(*pairs, strict=True))))
        means.append(np.mean([kappa(*pair) for pair in pairs]))
    print(f"{name:44}", *(f"{value:9.3f}" for value in pooled + means), flush=True)


def surprise(px_per_degree: float | None) -> Detector:
    from surprisecli.eyetracking.events.detect import label_samples
    from surprisecli.eyetracking.recording import Label

    return lambda *gaze: label_samples(*gaze, px_per_degree=px_per_degree) == Label.SACCADE


def remodnav(seconds: NDArray, x: NDArray, y: NDArray) -> NDArray:
    from remodnav import EyegazeClassifier

    logging.disable(logging.WARNING)

    rate = round(1 / np.median(np.diff(seconds)))
    classifier = EyegazeClassifier(1 / PX_PER_DEGREE, rate)
    smoothing = 0.019 if rate == 500 else 0.025  # Its window must be an odd number of samples.
    gaze = classifier.preproc(np.rec.fromarrays([x, y], names="x,y"), savgol_length=smoothing)
    found = np.zeros(len(x), bool)
    for event in classifier(gaze):
        if event["label"] in ("SACC", "ISAC"):
            found[round(event["start_time"] * rate) : round(event["end_time"] * rate)] = True
    return found


def pymovements(seconds: NDArray, x: NDArray, y: NDArray) -> NDArray:
    """Its saccade detector, after Engbert and Kliegl, at its default threshold and 12 ms."""
    import pymovements as pm
    from pymovements.transforms.numpy import pos2vel

    rate = round(1 / np.median(np.diff(seconds)))
    velocity = pos2vel(np.column_stack([x, y]) / PX_PER_DEGREE, rate, method="smooth")
    events = pm.events.microsaccades(velocity, minimum_duration=round(0.012 * rate))
    found = np.zeros(len(x), bool)
    for onset, offset in events.frame.select("onset", "offset").to_numpy().astype(int):
        found[onset : offset + 1] = True
    return found


def agreement(folder: Path, peers: str | None) -> None:
    recordings = list(read_labelled(folder))
    print(f"{'kappa':44}", "MN pooled RA pooled   MN mean   RA mean")
    report("surprise", recordings, surprise(None))
    report("surprise --px-per-degree 31.5", recordings, surprise(PX_PER_DEGREE))
    fast = [r for r in recordings if r["t_ms"][1] < 3]
    for every in 2, 4, 10:
        report(f"surprise, thinned to {500 // every} Hz", fast, surprise(None), every)
    if peers:
        subprocess.run([peers, __file__, "peer-agreement", folder], check=True)
    shared = [r for r in recordings if all(r[coder][0] for coder in CODERS)]
    pairs = [[r[coder] == "saccade" for coder in CODERS] for r in shared]
    pooled, mean = kappa(*np.hstack(pairs)), np.mean([kappa(*pair) for pair in pairs])
    print(f"the coders with each other: {pooled:.3f} pooled, {mean:.3f} mean")


def scanpath(seconds: int) -> Iterator[tuple[int, NDArray, bool]]:
    """Generated gaze at 1000 Hz, as each fixation's or saccade's first time and positions."""
    random, now, here = np.random.default_rng(0), 0, np.array([960.0, 540.0])
    ramp = (1 - np.cos(np.linspace(0, np.pi, 40)))[:, None] / 2
    while now < seconds * 1000:
        there = random.uniform([100, 100], [1820, 980])
        for path, moving in (
            (np.tile(here, (random.integers(150, 450), 1)), False),
            (here + ramp * (there - here), True),
        ):
            yield now, path + random.normal(0, 0.5, path.shape), moving
            now += len(path)
        here = there


def write_asc(path: Path, seconds: int) -> None:
    with path.open("w") as file:
        file.write("** CONVERTED FROM generated.edf\nMSG\t999 DISPLAY_COORDS 0 0 1919 1079\n")
        file.write(
            "MSG\t999 RECCFG CR 1000 2 1 LR\nMSG\t999 GAZE_COORDS 0.00 0.00 1919.00 1079.00\n"
        )
        file.write("START\t1000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS\n")
        for kind in "EVENTS", "SAMPLES":
            file.write(f"{kind}\tGAZE\tLEFT\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n")
        for start, gaze, moving in scanpath(seconds):
            first, last, kind = 1000 + start, 999 + start + len(gaze), "SACC" if moving else "FIX"
            file.write(f"S{kind} L   {first}\nS{kind} R   {first}\n")
            for now, (x, y) in enumerate(gaze.tolist(), first):
                file.write(
                    f"{now}\t{x:7.1f}\t{y:7.1f}\t 1103.0\t{x + 8:7.1f}\t{y:7.1f}\t 1094.0\t.....\n"
                )
            values = [*gaze[0], *gaze[-1], 7.5, 400] if moving else [*gaze[0], 1070]
            cells = "\t".join(f"{value:7.1f}" for value in values)
            file.writelines(
                f"E{kind} {eye}   {first}\t{last}\t{len(gaze)}\t{cells}\n" for eye in "LR"
            )
        file.write(f"END\t{last + 1} \tSAMPLES\tEVENTS\tRES\t  40.00\t  40.00\n")


def write_tables(folder: Path, rows: int) -> None:
    with (folder / "samples.csv").open("w") as file:
        file.write("t_ms,x,y\n")
        for start, gaze, _ in scanpath(rows // 1000):
            file.writelines(
                f"{t},{x:.1f},{y:.1f}\n" for t, (x, y) in enumerate(gaze.tolist(), start)
            )
    with (folder / "fixations.csv").open("w") as file:
        file.write("observer,t_ms,x,y,duration_ms\n")
        for row, (x, y) in enumerate(np.random.default_rng(0).uniform(0, 1000, (rows, 2)).tolist()):
            file.write(f"{row // 1000},{row % 1000 * 300},{x:.1f},{y:.1f},260\n")


def peer_saccades(path: Path, detect: bool) -> None:
    import pymovements as pm

    experiment = pm.Experiment(1920, 1080, 53, 30, 65, "upper left", 1000)
    gaze = pm.gaze.from_asc(path, experiment=experiment, events=not detect)
    if detect:
        gaze.pix2deg()
        gaze.pos2vel()
        gaze.detect("microsaccades")
    assert len(gaze.events.frame)


def timed(name: str, *command: object) -> None:
    """Print a command's wall time, CPU time and peak memory."""
    from benchmarks.measure import measure  # The peers' environment runs this file too.

    cpu, wall, megabytes = measure(*command)
    print(f"{name:44}{wall:6.2f} s  {cpu:6.2f} s CPU  {megabytes:5.0f} MiB", flush=True)


def speed(peers: str | None, minutes: int) -> None:
    ours = sys.executable, "-m", "surprisecli", "saccades", "--quiet"
    with tempfile.TemporaryDirectory() as name:
        folder, asc = Path(name), Path(name, "session.asc")
        write_asc(asc, 60 * minutes)
        write_tables(folder, 1_000_000)
        print(f"{minutes} minutes of binocular ASC at 1000 Hz, {asc.stat().st_size >> 20} MiB")
        for what, flags in ("the tracker's saccades", []), ("detected saccades", ["--detect"]):
            timed(f"surprise, {what}", *ours, asc, *flags)
            if peers:
                timed(
                    f"pymovements, {what}", peers, "-Wignore", __file__, "peer-speed", asc, *flags
                )
        for table in "samples", "fixations":
            path = folder / f"{table}.csv"
            script = f"from surprisecli.eyetracking.read import read_gaze; read_gaze({str(path)!r})"
            timed(f"a million {table}, read_gaze", sys.executable, "-c", script)
            timed(f"a million {table}, surprise saccades", *ours, path)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["agreement", "speed", "peer-agreement", "peer-speed"])
    parser.add_argument("path", type=Path, nargs="?")
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--detect", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.what == "agreement":
        agreement(arguments.path, arguments.peers)
    elif arguments.what == "speed":
        speed(arguments.peers, arguments.minutes)
    elif arguments.what == "peer-speed":
        peer_saccades(arguments.path, arguments.detect)
    else:
        for name, detector in ("REMoDNaV", remodnav), ("pymovements", pymovements):
            report(name, list(read_labelled(arguments.path)), detector)


if __name__ == "__main__":
    main()
