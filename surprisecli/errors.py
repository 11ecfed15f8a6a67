"""The faults that a user can mend. Each message is one line and names the remedy."""

import contextlib
import re
from collections.abc import Iterable, Iterator

_OPTION = re.compile(r"(?<![^\s(])(--[a-z][a-z-]+|-o|`surprise (?:image|video)`)(?![\w.-]\w)")
_IN_PYTHON = {
    "-o": "output",
    "--trial": "trials",
    "`surprise image`": "image_attention",
    "`surprise video`": "analyse_video",
}


class InputError(ValueError):
    """A file, array or setting that cannot be used. The command exits with 1.

    Messages are written with the command's options, such as --time-unit. Python users read the
    name of the same argument in its place, and the command gets the original from `describe`.
    """

    def __str__(self) -> str:
        def argument(option: re.Match[str]) -> str:
            return f"`{_IN_PYTHON.get(option[0]) or option[0][2:].replace('-', '_')}`"

        return _OPTION.sub(argument, super().__str__())


class CallError(InputError):
    """A call that is refused before any work, such as a wrong option. The command exits with 2."""


def describe(error: BaseException) -> str:
    """Say what went wrong as the command does, without the operating system's error numbers."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return error.args[0] if isinstance(error, InputError) else str(error)


@contextlib.contextmanager
def naming(name: object) -> Iterator[None]:
    """Turn the faults of a block into an `InputError` whose message has this input's name."""
    try:
        yield
    except BrokenPipeError:
        raise
    except MemoryError as error:
        raise InputError(f"{name}: out of memory; run fewer --jobs") from error
    except (InputError, OSError) as error:
        message = describe(error)
        if str(name).removeprefix("./") not in message:
            message = f"{name}: {message}"
        raise (type(error) if isinstance(error, InputError) else InputError)(message) from error


def listing(names: Iterable[str], most: int = 6) -> str:
    """Some distinct names, for a message."""
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(repr(name[:40]) for name in distinct[:most])
    return shown + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
