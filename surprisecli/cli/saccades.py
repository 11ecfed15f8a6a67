"""`surprise saccades`."""

from functools import partial

import click

from surprisecli.cli.batch import Batch, Job
from surprisecli.cli.gaze_options import gaze_file_options
from surprisecli.cli.options import PATH, batch_options
from surprisecli.eyetracking.options import GAZE_SUFFIXES, GazeOptions


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=PATH, metavar="GAZE...")
@click.option("--samples", is_flag=True, help="Print each sample and its event instead.")
@gaze_file_options
@batch_options
def saccades(inputs: tuple[str, ...], samples: bool, gaze: GazeOptions, batch: Batch) -> None:
    """List the saccades in eye-tracker files, as CSV.

    Reads exports of EyeLink, Tobii, SMI, Gazepoint and Pupil Labs, the BIDS, DIEM, GazeCom and
    iLab formats, and plain tables of samples or fixations. Saccades are the tracker's own where
    the file has them, and are otherwise detected in samples of 50 Hz or more. Times are seconds
    from each trial's start, and positions are screen pixels if the screen's size is known.

    \b
    Examples:
      surprise saccades session.asc
      surprise saccades export.tsv --samples -o samples.csv
      surprise saccades log.txt --columns time=1,x=2,y=3 --time-unit ms
      surprise saccades recordings/ -o 'saccades/{stem}.csv'
    """
    from surprisecli.pipelines import saccades as api

    pipeline = partial(api.find_saccades, options=gaze, samples=samples)
    header = api.SAMPLE_HEADER if samples else api.SACCADE_HEADER
    batch.run(Job(pipeline, api.rows, header, api.FORMATS), inputs, accepts=GAZE_SUFFIXES)
