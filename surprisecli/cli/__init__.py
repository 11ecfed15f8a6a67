"""The `surprise` command. Each subcommand has a file here, which parses, calls and prints.

These files import their pipeline only when they run, so `--help` loads no heavy library.
"""

import importlib
import io
import logging
import os
import signal
import sys
from typing import Any

import click

from surprisecli import console
from surprisecli.errors import CallError, InputError, describe
from surprisecli.parallel.worker import tune_process
from surprisecli.version import __version__

_COMMANDS = ["video", "image", "evaluate", "saccades", "regions", "ssim-weight", "prune"]


class _Surprise(click.Group):
    """Finds the subcommands, and turns their faults into one line and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        return getattr(importlib.import_module(f"{__name__}.{name}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        console.attach()
        log = logging.getLogger(__name__)
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:  # The reader of stdout, such as `head`, has all that it wants.
            ctx.exit(0)
        except click.UsageError as error:
            log.error(error.format_message())
            ctx.exit(2)
        except (InputError, OSError) as error:
            log.error(describe(error))
            ctx.exit(2 if isinstance(error, CallError) else 1)


@click.group(cls=_Surprise, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="surprise")
def cli() -> None:
    """Find what is surprising in video and images.

    Bayesian surprise is how far new data moves an observer's beliefs.

    \b
    Examples:
      surprise video clip.mp4 -o map.mp4
      surprise image photo.jpg --view overlay -o scanpath.png
      surprise evaluate clip.mp4 gaze.asc
    """


def main() -> None:
    """Run the command as a program."""
    tune_process()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # With clean-up.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        cli(prog_name="surprise")
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # It has been dealt with, and Python must not report it again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
