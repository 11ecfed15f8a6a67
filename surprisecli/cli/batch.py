"""The batch runner that every command uses: plan the outputs, run a pipeline, print the rows."""

import contextlib
import dataclasses
import functools
import logging
import os
import sys
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from surprisecli import console
from surprisecli.errors import CallError, InputError, describe, naming
from surprisecli.io.csv_out import Row, csv_line, open_csv
from surprisecli.io.files import check_formats, check_outputs, sweep_partials, whole_files
from surprisecli.io.inputs import Input, fill_template, find_inputs, is_template
from surprisecli.io.kinds import STREAM
from surprisecli.parallel.cores import usable_cores
from surprisecli.parallel.workers import Workers

_log = logging.getLogger(__name__)

_Emit = Callable[[str], None]
_Task = tuple[Input, list[str]]
"""An input, and the files to write for it."""
_Plan = list[_Task]


class Job(NamedTuple):
    """What a command does to each input. It is pickled to reach other processes."""

    pipeline: Callable[..., Any]
    """A public function with the command's options. It takes a path, `output` and `overwrite`."""
    rows: Callable[[str, Any], Iterable[Row]]
    """Makes CSV rows of an input's name and the pipeline's result."""
    header: Sequence[str]
    formats: Collection[str]
    """The suffixes of the files that it can write."""


@dataclasses.dataclass(frozen=True)
class Batch:
    """The options that all commands share."""

    outputs: Sequence[str] = ()
    overwrite: bool = False
    skip_existing: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    null: bool = False

    def run(
        self,
        job: Job,
        arguments: Sequence[str | Path],
        *,
        accepts: Collection[str],
        also_reads: Iterable[str | Path] = (),
    ) -> None:
        """Run `job` on each input. Raise `InputError` at the end if any failed.

        `accepts` has the suffixes to look for in folders. `also_reads` names other inputs of the
        job, which no output may replace.
        """
        check_formats(self.outputs, job.formats)
        if self.overwrite and self.skip_existing:
            raise CallError("--overwrite and --skip-existing contradict each other; pass one")
        inputs = find_inputs(arguments, accepts, null=self.null)
        if any(source.name == STREAM for source in inputs) and (inputs[1:] or self.scheduler):
            raise CallError(f"{STREAM} must be the only input, and cannot go to a cluster")
        plan, tables = self._plan(inputs)
        written = [Path(output) for _, outputs in plan for output in outputs] + tables
        sources = map(Path, [*(source.name for source in inputs), *also_reads])
        check_outputs(written, sources, self.overwrite)
        sweep_partials(written)
        try:
            with self._gather(job.header, tables) as emit:
                if len(inputs) == len(plan) == 1 and not self.scheduler:
                    if emit and sys.stdout.isatty():  # The rows would tear the bar.
                        console.hide_progress()
                    with naming(inputs[0].name):
                        _run(job, plan[0], emit)
                    return
                failed = self._run_many(job, plan, emit, len(inputs))
        finally:
            sweep_partials(written)
        if failed:
            raise InputError(f"{failed} of {len(plan)} inputs failed")

    def _plan(self, inputs: list[Input]) -> tuple[_Plan, list[Path]]:
        """Each input with the files to write for it, and the tables that take all inputs' rows."""
        shared = [name for name in self.outputs if not is_template(name) and len(inputs) != 1]
        for name in shared:
            if inputs and Path(name).suffix.lower() != ".csv":
                raise CallError(
                    f"{name}: one file cannot hold {len(inputs)} inputs; name one for each, "
                    f"as in -o 'out/{{stem}}{Path(name).suffix}'"
                )
        tables = [Path(name) for name in shared if Path(name).suffix.lower() == ".csv"]
        own = [name for name in self.outputs if name not in shared]
        plan = [(source, [str(fill_template(name, source)) for name in own]) for source in inputs]
        _refuse_clashes(plan)
        if not self.skip_existing or not self.outputs:
            return plan, tables
        missing = [table for table in tables if not table.exists()]
        plan = _unfinished(plan, keep_all=bool(missing))
        for table in tables if plan else ():
            if table not in missing:
                _log.warning("%s: is kept as it is; delete it to get the rows of all inputs", table)
        return plan, missing

    @contextlib.contextmanager
    def _gather(self, header: Sequence[str], tables: list[Path]) -> Iterator[_Emit | None]:
        """Give a function that takes CSV lines to the shared tables, or to stdout without -o."""
        with whole_files(tables) as partials, contextlib.ExitStack() as stack:
            files = [stack.enter_context(open_csv(path)) for path in partials]
            files += [] if self.outputs else [sys.stdout]
            unwritten = [csv_line(header)]  # An input that is refused prints no header.

            def emit(lines: str) -> None:
                text = unwritten.pop() + lines if unwritten else lines
                for file in files:
                    try:
                        file.write(text)
                        file.flush()
                    except OSError as error:
                        error.filename = file.name  # Or the input would take the blame.
                        raise

            yield emit if files else None
            emit("")

    def _run_many(self, job: Job, plan: _Plan, emit: _Emit | None, inputs: int) -> int:
        """Run the plan in worker processes and count the failures."""
        run = functools.partial(_run_for_text, job, wants_rows=bool(emit))
        failed, jobs = 0, min(self.jobs or usable_cores(), len(plan))
        with Workers(inputs, jobs=jobs, scheduler=self.scheduler) as workers:
            outcomes = workers.map(run, plan, name=lambda task: task[0].name)
            for _, outcome in console.progress_bar(outcomes, total=len(plan), unit="file"):
                if outcome.error:
                    _log.error("%s", describe(outcome.error))
                    failed += 1
                elif emit:
                    emit(outcome.value)
        return failed


def _run(job: Job, task: _Task, emit: _Emit | None) -> None:
    """Process one input, whose outputs have been checked, and pass on its rows as they come."""
    source, outputs = task
    result = job.pipeline(source.name, output=outputs, overwrite=True)
    with contextlib.ExitStack() as stack:
        if streams := isinstance(result, Generator):
            stack.callback(result.close)  # So that it lets go of its files and threads at once.
        for row in job.rows(source.name, result) if emit or streams else ():
            if emit:
                emit(csv_line(row))


def _run_for_text(job: Job, task: _Task, *, wants_rows: bool) -> str:
    lines: list[str] = []
    _run(job, task, lines.append if wants_rows else None)
    return "".join(lines)


def _refuse_clashes(plan: _Plan) -> None:
    owners: dict[str, Input] = {}
    for source, outputs in plan:
        for output in outputs:
            if (owner := owners.setdefault(output, source)) is not source:
                raise CallError(
                    f"{output}: both {owner.name} and {source.name} would be written there; "
                    "use {dir} and {stem} in -o, or run them apart"
                )


def _unfinished(plan: _Plan, *, keep_all: bool) -> _Plan:
    """Leave out the outputs that exist, and inputs with none left unless their rows are needed.

    Results that an earlier run put among the inputs are not inputs themselves.
    """
    makers = {os.path.realpath(name): source for source, outputs in plan for name in outputs}
    remaining = []
    for source, outputs in plan:
        missing = [output for output in outputs if not Path(output).is_file()]
        maker = makers.get(os.path.realpath(source.name))
        if maker is source:
            raise CallError(f"{source.name}: is its own output; choose another name with -o")
        if (missing or keep_all) and maker is None:
            remaining.append((source, missing))
    if len(remaining) < len(plan):
        _log.info("skipped %d of %d inputs as done", len(plan) - len(remaining), len(plan))
    return remaining
