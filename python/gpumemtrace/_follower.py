"""The command that reads this process's trace while the tests run. analyzer/cli/follow_tests.c has the protocol."""

from __future__ import annotations

# By name, since a suite's mocks of these must not reach the plugin.
from json import loads
from os import getpid, write
from subprocess import PIPE, STDOUT, Popen
from typing import Any

from . import _library


class Follower:
    """It is started by the first question, and anew after a failure or a fork."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._owner = 0

    def ask(self, word: str, *fields: str) -> dict[str, Any]:
        """Return the answer, once all that has happened so far is read. Raises TraceError."""
        position, dropped, stem = _library.sync()
        try:
            if self._process is None or self._owner != getpid():
                if word != "begin":
                    raise _library.TraceError("the trace was not read from the start of the test")
                self._start(stem)
            return self._exchange(b"\t".join([word.encode(), position, dropped, *map(_library.encode, fields)]))
        except OSError as error:
            self.close()
            raise _library.TraceError(str(error)) from None
        except BaseException:  # After Ctrl-C or a timeout, the next answer would be this question's.
            self.close()
            raise

    def _start(self, stem: bytes) -> None:
        self._owner = getpid()
        # In a session of its own, Ctrl-C in a debugger does not reach it. It ends with its input.
        self._process = Popen([_library.command(), _library.FOLLOW_ARGUMENT, stem], stdin=PIPE, stdout=PIPE,
                              stderr=STDOUT, start_new_session=True)

    def _exchange(self, question: bytes) -> dict[str, Any]:
        assert self._process and self._process.stdin and self._process.stdout
        try:
            write(self._process.stdin.fileno(), question + b"\n")
        except BrokenPipeError:
            pass  # Its last words say why.
        words = b""
        for line in self._process.stdout:
            if line.startswith(b"{"):
                answer: dict[str, Any] = loads(line)
                return answer
            words = line
        reason = words.decode(errors="replace").strip().replace("gpumemtrace: ", "", 1)
        raise _library.TraceError(reason or "the command that reads the trace was killed")

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None and self._owner == getpid():
            with process:
                process.kill()  # A test's forked child may still hold its input open.
