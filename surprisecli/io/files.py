"""Safe outputs: checked before any work, and under their final names only when whole."""

import contextlib
import hashlib
import os
import secrets
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeGuard

from surprisecli import console
from surprisecli.errors import CallError, InputError

PathLike = str | os.PathLike[str]
Outputs = PathLike | Iterable[PathLike]
"""One file to write, or several. Each one's extension picks its format."""


def is_path(source: object) -> TypeGuard[PathLike]:
    """Whether an input is a file, as opposed to data in memory."""
    return isinstance(source, str | os.PathLike)


def name_of(source: object) -> str:
    """What rows and messages call an input."""
    return os.fspath(source) if is_path(source) else "array"


def as_paths(output: Any) -> list[Path]:
    """One path or several, as a list."""
    return [Path(output)] if is_path(output) else list(map(Path, output))


@contextlib.contextmanager
def writing(
    output: Outputs, *, formats: Collection[str], inputs: Iterable[object], overwrite: bool
) -> Iterator[tuple[Path, ...]]:
    """Check a pipeline's outputs before any work, and then write them as `whole_files` does."""
    outputs = as_paths(output)
    check_formats(outputs, formats)
    check_outputs(outputs, (Path(source) for source in inputs if is_path(source)), overwrite)
    with whole_files(outputs) as partials:
        yield partials


def check_formats(outputs: Iterable[str | Path], formats: Collection[str]) -> None:
    """Refuse an output whose extension is not one of `formats`."""
    for output in outputs:
        if Path(output).suffix.lower() not in formats:
            raise CallError(
                f"{output}: the extension picks the format; use {', '.join(sorted(formats))}"
            )


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse outputs that repeat, are inputs, cannot be written, or exist and may not go."""
    seen = set()
    for output in outputs:
        if (place := os.path.realpath(output)) in seen:
            raise CallError(f"{output}: named as an output twice; give each its own name")
        seen.add(place)
    for folder, output in {output.parent: output for output in outputs}.items():
        _check_writable(folder, output)
    existing = [output for output in outputs if output.exists()]
    if not existing:
        return
    protected = {_identity(path) for path in inputs if path.exists()}
    for output in existing:
        if _identity(output) in protected:
            raise CallError(f"{output}: is an input, which is never replaced; choose another name")
        if not output.is_file() or not os.access(output, os.W_OK):
            raise CallError(f"{output}: is not a file that can be written; choose another name")
    names = f"{existing[0]}" + (f" (and {len(existing) - 1} more)" if existing[1:] else "")
    if not (overwrite or console.confirm(f"{names} already exists. Overwrite?")):
        raise CallError(f"{names}: already exists; pass --overwrite or choose another name")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _check_writable(folder: Path, output: Path) -> None:
    try:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise CallError(
            f"{output}: cannot be written ({error.strerror}); choose another folder"
        ) from error


def _partial_prefix(output: Path) -> str:
    return f".partial-{hashlib.sha256(os.fsencode(output.name)).hexdigest()[:12]}"


@contextlib.contextmanager
def whole_files(outputs: Sequence[Path]) -> Iterator[tuple[Path, ...]]:
    """Give a temporary name, with the lower-case suffix, to write each output under.

    If the block ends well they all take their final names. Otherwise they are removed, and older
    files stay as they were.
    """
    finals = [Path(os.path.realpath(output)) for output in outputs]
    partials = tuple(
        final.with_name(f"{_partial_prefix(final)}.{secrets.token_hex(4)}{output.suffix.lower()}")
        for final, output in zip(finals, outputs, strict=True)
    )
    new = [final for final in finals if not final.exists()]
    try:
        for final in new:
            final.parent.mkdir(parents=True, exist_ok=True)
        yield partials
        for final in filter(Path.exists, new):
            raise InputError(f"{final}: something else has just written it; choose another name")
        for partial, final in zip(partials, finals, strict=True):
            partial.replace(final)
    except OSError as error:
        culprits = [str(o) for o, p in zip(outputs, partials, strict=True) if p.name in str(error)]
        if not outputs or isinstance(error, BrokenPipeError) or (error.filename and not culprits):
            raise
        names = ", ".join(culprits or map(str, outputs))
        raise InputError(f"{names}: cannot be written ({error.strerror or error})") from error
    finally:
        for partial in partials:
            with contextlib.suppress(OSError):
                partial.unlink()


def sweep_partials(outputs: Iterable[Path]) -> None:
    """Remove the temporary files that a killed process left for these outputs."""
    prefixes = defaultdict(set)
    for output in outputs:
        final = Path(os.path.realpath(output))
        prefixes[final.parent].add(_partial_prefix(final))
    for folder, ours in prefixes.items():
        for partial in folder.glob(".partial-*"):
            if partial.name.rsplit(".", 2)[0] in ours:
                partial.unlink(missing_ok=True)
