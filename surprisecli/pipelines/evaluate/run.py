"""`surprise evaluate`: read all gaze, score each stimulus, and write the result."""

import functools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from surprisecli.console import progress_bar
from surprisecli.errors import InputError
from surprisecli.eyetracking.options import GazeOptions
from surprisecli.io.files import (
    Outputs,
    PathLike,
    as_paths,
    check_formats,
    check_outputs,
    is_path,
    sweep_partials,
    whole_files,
)
from surprisecli.metrics.gaze import GazePool
from surprisecli.metrics.summary import resampling_unit
from surprisecli.models.catalog import MODELS, model_class, still_model
from surprisecli.models.video.settings import DEFAULTS, VideoSettings
from surprisecli.parallel.workers import Workers
from surprisecli.pipelines.evaluate import pairing
from surprisecli.pipelines.evaluate.findings import Evaluation, Findings
from surprisecli.pipelines.evaluate.options import DEFAULT_MODELS, EvaluationOptions
from surprisecli.pipelines.evaluate.outputs import write_output
from surprisecli.pipelines.evaluate.pairing import STIMULUS_SUFFIXES, StimulusFile, path_for
from surprisecli.pipelines.evaluate.reading import read_sessions, read_stimulus
from surprisecli.pipelines.evaluate.scoring import ScoreTask, score
from surprisecli.pipelines.options import Rate, check_span, checked_rate

MAX_THUMBNAILS = 200

_RESULTS = {".json", ".csv", ".html", ".png", ".svg", ".pdf"}
_PICTURES = {".mp4", ".jpg", ".jpeg"}


def evaluate(
    stimulus: PathLike,
    gaze_files: PathLike | Sequence[PathLike] = (),
    *,
    model: str | Sequence[str] = (),
    maps: PathLike | Sequence[PathLike] = (),
    gaze: GazeOptions | None = None,
    settings: VideoSettings = DEFAULTS,
    start: float = 0,
    end: float | None = None,
    fps: Rate | None = None,
    resample: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    output: Outputs = (),
    overwrite: bool = False,
) -> Evaluation:
    """Score models against where people looked, as `surprise evaluate` does.

    `stimulus` is a clip, an image or a folder. `model`, `maps` and `output` each take one value or
    several. `gaze` says what the gaze files leave unsaid, and `settings` sets the video models.
    `jobs` is a number of worker processes; without it or a `scheduler`, the work is done in this
    process. Of several stimuli, one that fails is logged and listed in the summary.
    For maps and gaze in memory, use `score_maps`.
    """
    check_span(start, end)
    outputs = list(map(str, as_paths(output)))
    check_formats(outputs, _RESULTS | _PICTURES)
    named = pairing.name_maps(_texts(maps), MODELS)
    items, sessions = pairing.find_stimuli(os.fspath(stimulus), _texts(gaze_files))
    pictures = [name for name in outputs if Path(name).suffix.lower() in _PICTURES]
    results = [name for name in outputs if name not in pictures]
    pairing.check_fit(items, named.values(), pictures, results)
    finals = [path_for(name, items[0]) for name in results]
    written = finals + [path_for(name, item) for item in items for name in pictures]
    check_outputs(written, _inputs(items, sessions, list(named.values())), overwrite)
    models = _models(_texts(model), stills=items[0].is_still) if model or not named else []
    options = EvaluationOptions(
        models=tuple(dict.fromkeys([*models, "center"])),
        gaze=gaze or GazeOptions(),
        settings=settings,
        start=start,
        end=end,
        fps=checked_rate(fps),
        seed=seed,
    )
    findings = Findings(alone=len(items) == 1)
    thumbnails = MAX_THUMBNAILS if any(path.suffix.lower() == ".html" for path in finals) else 0
    try:
        with Workers(len(items), jobs=jobs, scheduler=scheduler) as workers:
            _read(items, sessions, options, workers, findings)
            tasks = _tasks(findings, named, pictures, thumbnails, resample, seed)
            _score(tasks, options, workers, findings)
    finally:
        sweep_partials(written)
    if not findings.scores:
        raise InputError(f"{stimulus}: nothing could be scored")
    evaluation = findings.summarize(options, resample)
    with whole_files(finals) as partials:
        for path in partials:
            write_output(path, evaluation, findings.thumbnails)
    return evaluation


def _texts(values: PathLike | Sequence[PathLike]) -> list[str]:
    return list(map(os.fspath, [values] if is_path(values) else values))  # type: ignore[arg-type]


def _models(asked: list[str], *, stills: bool) -> list[str]:
    """The models asked for, if they suit the stimuli, or else the default ones that do."""
    for name in asked:
        (still_model if stills else model_class)(name)
    return asked or [
        name for name in DEFAULT_MODELS if not stills or model_class(name).suits_stills
    ]


def _inputs(items: list[StimulusFile], sessions: list[Path], maps: list[str]) -> Iterator[Path]:
    """Every file that is read, which no output may replace."""
    yield from sessions
    yield from (path for item in items for path in (item.path, *item.gaze))
    for place in {path_for(name, item) for name in maps for item in items}:
        yield place
        yield from (path for path in place.rglob("*") if path.suffix.lower() in STIMULUS_SUFFIXES)


def _read(
    items: list[StimulusFile],
    sessions: list[Path],
    options: EvaluationOptions,
    workers: Workers,
    findings: Findings,
) -> None:
    """Read all gaze before any is scored, since each stimulus needs the others' as controls."""
    if sessions:
        read_all = functools.partial(read_sessions, items=items, options=options)
        for _, outcome in workers.map(read_all, [sessions], name=lambda paths: str(paths[0])):
            findings.add_sessions(str(sessions[0]), outcome)
        return
    read = functools.partial(read_stimulus, options=options)
    for item, outcome in workers.map(read, items, name=lambda item: str(item.path)):
        findings.add_reading(item.name, outcome)


def _tasks(
    findings: Findings,
    maps: dict[str, str],
    pictures: list[str],
    thumbnails: int,
    resample: str | None,
    seed: int,
) -> Iterator[ScoreTask]:
    if not (readings := list(findings.readings.values())):
        return
    observers = {name for reading in readings for name in reading.gaze.observers}
    resampling_unit(resample, len(readings), len(observers))  # Refuse before the work.
    pool = GazePool([reading.gaze[reading.gaze.shown(reading.seconds)] for reading in readings])
    for number, (item, gaze, _, seconds, *_) in enumerate(readings):
        yield ScoreTask(
            item=item,
            gaze=gaze,
            seconds=seconds,
            others=pool.draw(seed, without=number),
            maps={name: path_for(place, item) for name, place in maps.items()},
            alone=findings.alone,
            outputs=[path_for(name, item) for name in pictures],
            thumbnail=number < thumbnails,
        )


def _score(
    tasks: Iterator[ScoreTask], options: EvaluationOptions, workers: Workers, findings: Findings
) -> None:
    run = functools.partial(score, options=options)
    outcomes = workers.map(run, tasks, name=lambda task: str(task.item.path))
    if not findings.alone:  # A lone clip has a bar of its frames.
        outcomes = progress_bar(outcomes, total=len(findings.readings), unit="file")
    for task, outcome in outcomes:
        findings.add_scores(task.item.name, outcome)
