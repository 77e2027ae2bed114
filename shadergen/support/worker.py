"""A child process that runs functions for us, so that a crash or a hang costs only one call."""

import atexit
import importlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from shadergen.support import children
from shadergen.support.errors import RunError, ShadergenError
from shadergen.support.paths import PACKAGE

# -P keeps the current folder, which may hold downloaded files, off the child's import path.
_COMMAND = (
    "-P",
    "-c",
    "import sys; sys.path.append(sys.argv[1]); from shadergen.support.worker import serve; serve()",
    str(PACKAGE.parent),
)
_START_SECONDS = 120


class Worker:
    """Calls the functions of one module in a process that is started on demand and reused."""

    def __init__(
        self,
        module: str,
        description: str,
        launcher: Sequence[str] = (),
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """`launcher` goes before Python on the command line; `environment` adds to ours."""
        self._command = [*launcher, sys.executable, *_COMMAND, module]
        self._description, self._environment = description, environment or {}
        self._process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes] | None = None
        self._is_ready = False
        self._lock = threading.RLock()
        atexit.register(self.stop)

    def start(self) -> subprocess.Popen[bytes]:
        """Start without waiting, so that the child's imports overlap with the caller's work."""
        with self._lock:
            if self._process is None:
                self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `stop`
                self._process = children.start(
                    self._command,
                    env={**os.environ, **self._environment},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=self._log,
                )
            return self._process

    def call(self, function: str, *arguments: object, timeout: float) -> Any:
        with self._lock:
            process = self.start()
            assert process.stdin and process.stdout
            expired = threading.Event()

            def expire() -> None:
                expired.set()
                process.kill()

            alarm = threading.Timer(_START_SECONDS, expire)
            try:
                # A virus scanner can make Python slow to start, which is no fault of the call's.
                if not self._is_ready:
                    alarm.start()
                    self._is_ready = pickle.load(process.stdout)
                    alarm.cancel()
                (alarm := threading.Timer(timeout, expire)).start()
                pickle.dump((function, arguments), process.stdin)
                process.stdin.flush()
                outcome = pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                late = f"finish within {timeout:g}"
                late = late if self._is_ready else f"start within {_START_SECONDS}"
                last_words = self.stop()
                fault = f"did not {late} s" if expired.is_set() else f"crashed{last_words}"
                raise RunError(f"{self._description} {fault}") from None
            except BaseException:
                self.stop()
                raise
            finally:
                alarm.cancel()
        if isinstance(outcome, ShadergenError | OSError):
            raise outcome
        return outcome

    def interrupt(self) -> None:
        """Make the call that another thread is waiting for fail at once."""
        if process := self._process:
            process.kill()

    def stop(self) -> str:
        """End the process and return the last thing that it printed, for an error message."""
        process, log = self._process, self._log
        self._process = self._log = None
        self._is_ready = False
        if process is None or log is None:
            return ""
        with suppress(OSError), process:
            process.kill()
        with log:
            log.seek(0)
            lines = log.read().decode(errors="replace").strip().splitlines()
        return f": {lines[-1]}" if lines else ""


def serve() -> None:
    """In the child process, answer calls until the parent closes the pipe."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # drivers print to standard output, which would corrupt the answers
    functions = vars(importlib.import_module(sys.argv[2]))
    with suppress(ShadergenError):  # the call that needs it will report the same fault
        functions.get("warm_up", lambda: None)()
    pickle.dump(True, answers)
    answers.flush()
    while True:
        try:
            function, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            outcome = functions[function](*arguments)
        except (ShadergenError, OSError) as error:
            outcome = error
        pickle.dump(outcome, answers)
        answers.flush()
