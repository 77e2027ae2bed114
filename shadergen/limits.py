"""Limits far above real use, so that absurd input is refused instead of exhausting the machine.

docs/limits.md lists them for users.
"""

SOURCE_BYTES = 4 * 2**20
TOKENS = 1_000_000
TOKEN_LENGTH = 1024
INCLUDE_DEPTH = 64
INCLUDES = 10_000
MACRO_DEPTH = 200
NESTING = 200
ARRAY_COMPONENTS = 65_536

TEMPLATE_SECONDS = 5
TEMPLATE_MEMORY_BYTES = 512 * 2**20

IMAGE_SIDE = 16_384
IMAGE_PIXELS = 8192 * 8192
VOLUME_SIDE = 2048
VOLUME_TEXELS = 1024**3

RUN_SECONDS = 60.0
