"""The command `sqlite-crowd`: from a file of votes to a summary, the consensus and a report."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Sequence

from .errors import CommandError, Status


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The terminal's encoding may lack some of the labels' letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from .command import run

        status = run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except ModuleNotFoundError as error:
        print(
            f"sqlite-crowd: the command needs the extra [cli], as {error.name} is not installed. "
            'Install the package again with it: in its folder, run pip install ".[cli]"',
            file=sys.stderr,
        )
        return Status.USAGE
    except CommandError as error:
        from .terminal import printable

        for message in error.args:
            print("sqlite-crowd:", printable(message), file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        print("sqlite-crowd: interrupted", file=sys.stderr)
        return Status.INTERRUPTED
    except OSError as error:  # From printing; run() explains the errors of files.
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL):  # The second is Windows'.
            return Status.BROKEN_PIPE
        print(f"sqlite-crowd: cannot print the summary: {error.strerror}", file=sys.stderr)
        return Status.REFUSED
