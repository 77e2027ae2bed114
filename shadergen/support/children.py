"""Start child processes so that an interrupt can end them all, whichever thread waits for them."""

import os
import subprocess
import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakSet

_children: "WeakSet[subprocess.Popen[Any]]" = WeakSet()
_lock = threading.Lock()


def start(command: Sequence[str], **options: Any) -> "subprocess.Popen[Any]":
    if os.name == "nt":  # or a tool that is a batch file would run programs of the current folder
        environment = options.get("env", os.environ)
        options["env"] = {**environment, "NoDefaultCurrentDirectoryInExePath": "1"}
    child = subprocess.Popen(command, **options)
    with _lock:
        _children.add(child)
    return child


def end_all() -> None:
    with _lock:
        for child in _children:
            child.terminate()
