"""Running a job on one input, with whole files as the only result."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from surprisecli import console
from surprisecli.batch.task import Job, Row, Task
from surprisecli.errors import InputError
from surprisecli.media.csv_out import csv_line, open_csv
from surprisecli.media.files import whole_files


def attempt(job: Job, task: Task, emit: Callable[[Any], object] | None) -> None:
    """Run `job` and write the outputs that `task` gives by their final names.

    The CSV text also goes to `emit`, as do the objects of a job without a header. A fault becomes
    an `InputError` that names the input.
    """
    try:
        with whole_files(task.outputs) as partials, contextlib.ExitStack() as stack:
            tables = [stack.enter_context(open_csv(p)) for p in partials if p.suffix == ".csv"]
            for table in tables:
                table.write(csv_line(job.header))
            writers = [table.write for table in tables] + ([emit] if emit else [])
            others = tuple(path for path in partials if path.suffix != ".csv")
            rows = job(dataclasses.replace(task, outputs=others))
            if close := getattr(rows, "close", None):
                stack.callback(close)  # A generator lets go of its files and threads first.
            results: Iterable[Any] = _as_text(rows) if writers and job.header else rows
            for result in results:
                for write in writers:
                    write(result)
    except BrokenPipeError:
        raise
    except MemoryError as error:
        raise InputError(f"{task.name}: out of memory; run fewer --jobs") from error
    except (InputError, OSError) as error:
        message = console.describe(error).replace(str(task.source), task.name)
        message = message if task.name in message else f"{task.name}: {message}"
        raise (type(error) if isinstance(error, InputError) else InputError)(message) from error


def _as_text(rows: Iterable[Row]) -> Iterator[str]:
    return (row if isinstance(row, str) else csv_line(row) for row in rows)
