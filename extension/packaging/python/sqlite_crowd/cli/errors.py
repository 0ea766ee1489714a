"""How the command ends."""


class Status:
    OK = 0
    REFUSED = 1
    USAGE = 2
    WARNED = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141


class CommandError(Exception):
    """A file that cannot be read, fitted or written. Each argument names a cause and its cure."""

    status = Status.REFUSED


class UsageError(CommandError):
    """A mistake in the command line itself."""

    status = Status.USAGE
