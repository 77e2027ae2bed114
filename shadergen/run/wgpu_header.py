"""Spare wgpu-py 0.33 the parsing of its C header, which is three quarters of its start-up time.

It has cffi parse the header on import, and the header's type names again for each type that it
first uses. cffi's out-of-line mode does that once, and we cache the tables that result.
"""

import ast
import importlib
import io
import zlib
from contextlib import suppress
from typing import Any

from shadergen.support.files import remembered


def load_backend() -> None:
    """Import wgpu's native backend. If this way fails, wgpu imports it in its own way later."""
    cffi: Any = importlib.import_module("cffi")
    parser = cffi.FFI

    class OutOfLine:
        def cdef(self, header: str) -> None:
            name = f"wgpu-{zlib.crc32(header.encode()):x}-cffi-{cffi.__version__}"
            tables = remembered(name, lambda: _tables(parser(), header))
            self._ffi = importlib.import_module("_cffi_backend").FFI("wgpu", **tables)

        def set_source(self, *_: object) -> None:
            pass

        def __getattr__(self, name: str) -> Any:
            return getattr(self._ffi, name)

    cffi.FFI = OutOfLine
    with suppress(Exception):
        importlib.import_module("wgpu.backends.wgpu_native")
    cffi.FFI = parser


def _tables(ffi: Any, header: str) -> dict[str, Any]:
    ffi.cdef(header)
    ffi.set_source("wgpu", None)
    ffi.emit_python_code(module := io.StringIO())
    call: Any = ast.parse(module.getvalue()).body[-1]  # ffi = FFI(name, _types=..., _globals=...)
    return {table.arg: ast.literal_eval(table.value) for table in call.value.keywords}
