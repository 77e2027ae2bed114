"""Spare wgpu-py 0.33 the parsing of its C header, which is three quarters of its start-up time.

It has cffi parse the header on import, and the header's type names again for each type that it
first uses. cffi's out-of-line mode does that once, and we cache the tables that result.
"""

import importlib
import io
import marshal
import zlib
from contextlib import suppress
from typing import Any

from shadergen.support.paths import cache_folder


def load_backend() -> None:
    """Import wgpu's native backend. If this way fails, wgpu imports it in its own way later."""
    cffi: Any = importlib.import_module("cffi")
    parser = cffi.FFI

    class OutOfLine:
        def cdef(self, header: str) -> None:
            backend = importlib.import_module("_cffi_backend")
            self._ffi = backend.FFI("wgpu", **_tables(header, parser, cffi.__version__))

        def set_source(self, *_: object) -> None:
            pass

        def __getattr__(self, name: str) -> Any:
            return getattr(self._ffi, name)

    cffi.FFI = OutOfLine
    with suppress(Exception):
        importlib.import_module("wgpu.backends.wgpu_native")
    cffi.FFI = parser


def _tables(header: str, parser: Any, version: str) -> Any:
    path = cache_folder() / f"shadergen/wgpu-{zlib.crc32(header.encode()):x}-cffi-{version}"
    with suppress(OSError, ValueError, zlib.error):  # zlib's checksum finds a damaged file
        return marshal.loads(zlib.decompress(path.read_bytes()))
    import ast

    from shadergen.support.files import write_cached

    ffi, module = parser(), io.StringIO()
    ffi.cdef(header)
    ffi.set_source("wgpu", None)
    ffi.emit_python_code(module)
    call: Any = ast.parse(module.getvalue()).body[-1]  # ffi = FFI(name, _types=..., _globals=...)
    tables = {table.arg: ast.literal_eval(table.value) for table in call.value.keywords}
    write_cached(path, zlib.compress(marshal.dumps(tables)))
    return tables
