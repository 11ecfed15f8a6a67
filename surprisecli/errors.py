"""The faults that a user can mend. Each message is one line and names the remedy."""


class InputError(ValueError):
    """A file, array or setting that cannot be used. The command exits with 1."""


class CallError(InputError):
    """A call that is refused before any work, such as a wrong option. The command exits with 2."""
