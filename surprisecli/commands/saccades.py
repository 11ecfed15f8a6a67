"""`surprise saccades`."""

import click

from surprisecli.batch.runner import Batch
from surprisecli.commands.gaze_options import gaze_file_options
from surprisecli.commands.options import PATH, batch_options
from surprisecli.gaze.options import GAZE_SUFFIXES, GazeOptions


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
    from surprisecli.jobs.saccades import SaccadesJob

    batch.run(SaccadesJob(gaze, samples), inputs, accepts=GAZE_SUFFIXES, formats={".csv"})
