"""`python -m gpumemtrace` becomes the command, so that signals and the exit status are its own."""

import os
import signal
import sys

from ._paths import COMMAND


def _environment_at_start() -> "dict[bytes, bytes]":
    """Python sets LC_CTYPE for itself in the C locale, which a traced program must not inherit."""
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    except OSError:
        return dict(os.environb)
    return {name: value for name, equals, value in entries if name and equals}


def main() -> None:
    # Python ignores these, and an ignored signal stays so across exec.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(COMMAND, [COMMAND, *sys.argv[1:]], _environment_at_start())
    except OSError as error:
        print(f"gpumemtrace: {COMMAND}: {error.strerror}; install gpumemtrace again", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
