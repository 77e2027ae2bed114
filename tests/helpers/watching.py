"""Run a command that keeps going, and wait for what it prints."""

import queue
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager


@contextmanager
def running(*line, status=0, **options):
    """Yield a function that waits for a line with some text.

    Ctrl-C has to end the command, with `status` unless that is None.
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(list(map(str, line)), text=True, **pipes, **options) as process:
        lines = queue.Queue()

        def read():
            for line in process.stdout:
                sys.stderr.write(line)  # for the report of a test that fails
                lines.put(line)

        reader = threading.Thread(target=read)
        reader.start()

        def wait_for(text, timeout=60):
            while text not in (line := lines.get(timeout=timeout)):
                assert "Traceback" not in line
            return line

        try:
            yield wait_for
            process.send_signal(signal.SIGINT)
            assert status in (process.wait(timeout=30), None)
        finally:
            process.kill()
            reader.join()
