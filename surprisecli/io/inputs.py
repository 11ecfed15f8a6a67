"""From the command line's arguments to a list of inputs, and from templates to their outputs."""

import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from surprisecli.errors import CallError
from surprisecli.io.csv_out import FORMULA_STARTS

_FIELD = re.compile(r"\{(stem|dir)\}")


class Input(NamedTuple):
    """A file to process."""

    name: str
    folder: str = "."
    """Its folder, relative to the folder that the user gave."""


def find_inputs(
    arguments: Sequence[str | Path], suffixes: Collection[str], *, null: bool = False
) -> list[Input]:
    """Expand folders, in sorted order and to any depth, and `-` to the paths on stdin."""
    found = []
    for name in _names(arguments, null):
        if not Path(name).is_dir():
            found.append(Input(_as_text(name)))
        elif inside := list(_walk(name, suffixes)):
            found += inside
        else:
            raise CallError(f"{name}: holds no file that ends in {', '.join(sorted(suffixes))}")
    return found


def _names(arguments: Sequence[str | Path], null: bool) -> Iterator[str]:
    for argument in map(str, arguments):
        if argument != "-":
            yield argument
            continue
        data = sys.stdin.buffer.read(4096)
        if b"\0" in data and not null:
            raise CallError(
                "-: stdin is not a path on each line; pass -0 for NUL-separated paths, "
                "or name the input pipe: for a video stream"
            )
        data += sys.stdin.buffer.read()
        yield from map(os.fsdecode, filter(None, data.split(b"\0") if null else data.splitlines()))


def _walk(top: str, suffixes: Collection[str]) -> Iterator[Input]:
    def fail(error: OSError) -> None:
        raise error

    for folder, subfolders, files in os.walk(top, onerror=fail):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        relative = os.path.relpath(folder, top)
        for name in sorted(files):
            if not name.startswith(".") and Path(name).suffix.lower() in suffixes:
                yield Input(_as_text(str(Path(folder, name))), relative)


def _as_text(name: str) -> str:
    """The same path, written so that no spreadsheet takes it for a formula."""
    return f"./{name}" if name.startswith(FORMULA_STARTS) else name


def is_template(output: str) -> bool:
    """Whether an `-o` value names a file for each input."""
    return bool(_FIELD.search(output))


def fill_template(template: str, source: Input) -> Path:
    """Put in `{stem}` and `{dir}`. All other braces are part of the name."""
    values = {"stem": Path(source.name).stem, "dir": source.folder}
    return Path(_FIELD.sub(lambda field: values[field[1]], template))
