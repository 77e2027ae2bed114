"""Stand in for what Pyodide lacks: threads, child processes, sleep and a GPU.

`adapt` has to run before the rest of shadergen is imported, since it replaces functions that other
modules import by name.
"""

import os
import pickle
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any, cast

from shadergen.support import reads
from shadergen.support.errors import MissingToolError, NotExecutedError, RunError
from shadergen.support.paths import PACKAGE, PathLike

_MOST_PROGRAMS = 64
NEEDS_PYTHON = "needs shadergen's Python package"
# The functions that this thread's JavaScript provides; see npm/src/python.js.
host: Any = None


def adapt() -> None:
    from shadergen.support import tools

    os.environ["SHADERGEN_NO_CACHE"] = "1"  # the plugin has its own, which needs no Python
    _replace(time, sleep=lambda seconds: host.sleep(seconds))
    _replace(reads, note=partial(_note_unless_ours, reads.note))
    _replace(tools.Tool, find=_find_no_tool)

    from shadergen.run import batches, validation

    _replace(batches, ThreadPoolExecutor=lambda *_, **__: _AtOnce())
    _replace(validation, validate=_validate_nothing, start_validator=lambda _: None)

    from shadergen.compile import driver
    from shadergen.front import templating
    from shadergen.npm.images import read_image
    from shadergen.run import runtimes
    from shadergen.textures import readers

    _replace(driver, read_program=_remembering(vars(driver)["read_program"]))
    _replace(templating, _worker=_TemplateThread())
    _replace(runtimes, runtime=_find_no_runtime)
    _replace(readers, _read_image=lambda path: read_image(path, host))


def _replace(owner: object, **replacements: object) -> None:
    for name, replacement in replacements.items():
        assert name in vars(owner), f"{owner} no longer has {name}"
        setattr(owner, name, replacement)


def _note_unless_ours(note: Callable[[PathLike], None], path: PathLike) -> None:
    """Installing the package changes its files' times, which would void the snapshot's caches."""
    if not os.fspath(path).startswith(f"{PACKAGE.parent}/"):
        note(path)


def _find_no_tool(tool: Any) -> str:
    raise NotExecutedError(f"running {tool.name} {NEEDS_PYTHON}")


def _find_no_runtime(*_: object) -> object:
    raise NotExecutedError(f"baking a texture takes a GPU, and so {NEEDS_PYTHON}")


def _validate_nothing(shaders: Sequence[object]) -> list[MissingToolError]:
    return [MissingToolError(f"validating {NEEDS_PYTHON}") for _ in shaders]


class _AtOnce(Executor):
    """Runs each call as it is submitted."""

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(work(*arguments, **named))
        except Exception as error:
            future.set_exception(error)
        return future


class _TemplateThread:
    """Takes the place of the templates' `Worker`, with a second Pyodide in a thread of its own."""

    def call(self, function: str, *arguments: object, timeout: float) -> Any:
        from pyodide.ffi import to_js

        answer = host.callTemplates(to_js(pickle.dumps((function, arguments))), timeout)
        if answer.fault:
            for path in answer.notes:  # so that mending an endless include is noticed
                reads.note(path)
            raise RunError(f"the template {answer.fault}")
        return pickle.loads(answer.value.to_bytes())


def serve_templates() -> Callable[[Any], Any]:
    """Become the templates' thread, and return the function that answers `_TemplateThread`."""
    from pyodide.ffi import to_js

    from shadergen.front import templating

    note = reads.note

    def report(path: PathLike) -> None:
        host.note(os.fspath(path))  # at once, in case no answer follows
        note(path)

    def answer(call: Any) -> Any:
        function, arguments = pickle.loads(call.to_bytes())
        return to_js(pickle.dumps(vars(templating)[function](*arguments)))

    _replace(reads, note=report)
    resource = SimpleNamespace(RLIMIT_AS=0, setrlimit=lambda _, limits: host.limitMemory(limits[0]))
    sys.modules["resource"] = cast(ModuleType, resource)
    return answer


def _remembering(read: Callable[..., object]) -> Callable[..., object]:
    """Keep programs while their files are unchanged, so that a save reads no field again."""
    known: dict[str, tuple[reads.Stamps, object]] = {}

    def remembered(*arguments: object) -> object:
        entry = known.pop(key := repr(arguments), None)
        if entry is None or reads.changed(entry[0]):
            with reads.recording() as stamps:
                entry = stamps, read(*arguments)
        if len(known) == _MOST_PROGRAMS:
            del known[next(iter(known))]
        known[key] = entry
        reads.merge(entry[0])
        return entry[1]

    return remembered
