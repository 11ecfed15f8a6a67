"""A job that does what its input file tells it to, to test the runner without any model."""

import logging
import os
import signal
import time

from surprisecli.errors import InputError


class Obey:
    header = ("file", "text")

    def __call__(self, task):
        text = task.source.read_text()
        for output in task.outputs:
            output.write_text(f"half of {text}")
        yield task.name, text
        if text == "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        elif text == "refuse":
            raise InputError("is no good")
        elif text == "warn":
            logging.getLogger("surprisecli").warning("%s: look out", task.name)
        elif text == "slow":
            time.sleep(0.5)
        elif text == "kill the parent":  # Once only.
            task.source.write_text("survived")
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(60)
        for output in task.outputs:
            output.write_text(text)
