"""A job that does what its input file tells it to, to test the runner without any model."""

import logging
import os
import signal
import time
from pathlib import Path

from surprisecli.cli.batch import Job
from surprisecli.errors import InputError
from surprisecli.io.csv_out import write_csv
from surprisecli.io.files import writing

HEADER, FORMATS = ("file", "text"), {".out", ".csv", ".in"}


def obey(source, *, output, overwrite):
    with writing(output, formats=FORMATS, inputs=[source], overwrite=overwrite) as paths:
        text = Path(source).read_text()
        for path in paths:
            path.write_text(f"half of {text}")
        if text == "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        elif text == "refuse":
            raise InputError("is no good")
        elif text == "warn":
            logging.getLogger("surprisecli").warning("%s: look out", source)
        elif text == "mutter":
            os.write(1, b"on stdout\n")
            os.write(2, b"on stderr\n")
        elif text == "slow":
            time.sleep(0.5)
        elif text == "kill the parent":  # Once only.
            Path(source).write_text("survived")
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(60)
        for path in paths:
            write_csv(
                path, HEADER, rows(source, text)
            ) if path.suffix == ".csv" else path.write_text(text)
    return text


def rows(name, text):
    return [(name, text)]


OBEY = Job(obey, rows, HEADER, FORMATS)
