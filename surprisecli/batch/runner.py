"""The batch runner that every command uses: plan the outputs, run the job, gather the rows."""

import contextlib
import dataclasses
import functools
import logging
import os
import pickle
import sys
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from pathlib import Path

from surprisecli import console
from surprisecli.batch.attempt import attempt
from surprisecli.batch.cores import usable_cores
from surprisecli.batch.executors import Tasks, run_here, run_on_cluster
from surprisecli.batch.inputs import Input, fill_template, find_inputs, is_template
from surprisecli.batch.task import Job, Task
from surprisecli.batch.worker import Message, Outcome
from surprisecli.errors import CallError, InputError
from surprisecli.media.csv_out import csv_line, open_csv
from surprisecli.media.files import check_formats, check_outputs, sweep_partials, whole_files
from surprisecli.media.kinds import STREAM

_log = logging.getLogger(__name__)

_Emit = Callable[[str], None]
_Plan = list[tuple[Input, list[str]]]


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
        formats: Collection[str],
        also_reads: Iterable[Path] = (),
    ) -> None:
        """Run `job` on each input. Raise `InputError` at the end if any failed.

        `accepts` has the suffixes to look for in folders and `formats` those of the outputs.
        `also_reads` names other inputs of the job, which no output may replace.
        """
        check_formats(self.outputs, formats)
        if self.overwrite and self.skip_existing:
            raise CallError("--overwrite and --skip-existing contradict each other; pass one")
        inputs = find_inputs(arguments, accepts, null=self.null)
        if any(source.name == STREAM for source in inputs) and (inputs[1:] or self.scheduler):
            raise CallError(f"{STREAM} must be the only input, and cannot go to a cluster")
        plan, tables = self._plan(inputs)
        written = [Path(output) for _, outputs in plan for output in outputs] + tables
        sources = [*(Path(source.name) for source in inputs), *also_reads]
        check_outputs(written, sources, self.overwrite)
        sweep_partials(written)
        try:
            with self._gather(job.header, tables) as emit:
                if len(inputs) == len(plan) == 1 and not self.scheduler:
                    _run_alone(job, _task(*plan[0], usable_cores()), emit)
                    return
                failed = self._run_many(job, plan, emit)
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

    def _run_many(self, job: Job, plan: _Plan, emit: _Emit | None) -> int:
        """Run the plan in worker processes and count the failures."""
        tasks = (_task(source, outputs, 1) for source, outputs in plan)
        failed = 0
        with (
            contextlib.closing(self._spread(job, tasks, len(plan), bool(emit))) as outcomes,
            console.progress_bar(total=len(plan), unit="file") as bar,
        ):
            for outcome in outcomes:
                if outcome.error:
                    _log.error("%s", outcome.error)
                    failed += 1
                elif emit:
                    emit("".join(outcome.results))
                bar.update()
        return failed

    def results(self, job: Job, tasks: Tasks, *, inputs: int) -> Generator[Outcome]:
        """Each task's outcome, in order, for a command that makes one result of many `inputs`.

        The job has no header. One input runs in this process, where its fault is raised.
        """
        if inputs > 1 or self.scheduler:
            yield from self._spread(job, tasks, inputs, True)
            return
        for task in filter(None, tasks):
            found: list[object] = []
            _run_alone(job, dataclasses.replace(task, threads=usable_cores()), found.append)
            yield Outcome(tuple(found))

    def _spread(
        self, job: Job, tasks: Tasks, inputs: int, wants_results: bool
    ) -> Generator[Outcome]:
        """Share the tasks and the cores among workers, and log the workers' messages."""

        @functools.lru_cache(maxsize=256)  # Workers repeat each other's general notes.
        def tell(message: Message) -> None:
            _log.log(message.level, "%s", message.text)

        cores = usable_cores()
        jobs = max(1, min(self.jobs or cores, inputs))
        threads = 1 if self.scheduler else max(1, cores // jobs)
        tasks = (task and dataclasses.replace(task, threads=threads) for task in tasks)
        run = (
            functools.partial(run_on_cluster, address=self.scheduler)
            if self.scheduler
            else functools.partial(run_here, jobs=jobs, tell=tell)
        )
        with contextlib.closing(
            run(pickle.dumps(job), tasks, wants_results=wants_results)
        ) as outcomes:
            for outcome in outcomes:
                for message in outcome.messages:
                    tell(message)
                yield outcome


def _task(source: Input, outputs: list[str], threads: int) -> Task:
    absolute = tuple(Path(output).absolute() for output in outputs)
    return Task(Path(source.name).absolute(), source.name, absolute, threads)


def _run_alone(job: Job, task: Task, emit: _Emit | None) -> None:
    """Run one input in this process, with rows as they come and progress in frames."""
    with contextlib.ExitStack() as stack:
        bar = None

        def progress(done: int, total: int | None) -> None:
            nonlocal bar
            if bar is None:
                bar = stack.enter_context(console.progress_bar(total=total, unit="frame"))
            bar.update(done - bar.n)

        prints_rows = emit and job.header and sys.stdout.isatty()  # They would tear the bar.
        if not prints_rows:
            task = dataclasses.replace(task, progress=progress)
        attempt(job, task, emit)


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
