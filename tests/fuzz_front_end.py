"""Fuzz the preprocessor, parser, checker and printers with atheris. Not a part of `make test`.

    pip install atheris
    python -m tests.fuzz_front_end NEW_FOLDER tests/conformance/*/ -max_total_time=600

Any text must give either a shader or one of our own errors.
"""

import random
import re
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["shadergen"]):
    from shadergen.compile.driver import compile_program, load_program
    from shadergen.compile.targets import TARGET_NAMES
    from shadergen.support.errors import ShadergenError

WORDS = """#define #if #elif #else #endif #ifdef #undef #line #version ## defined __LINE__ struct uniform
const in out inout varying layout switch case default: do while for return discard break; continue;
void bool int uint float vec3 ivec2 uvec4 bvec2 mat2 mat3x2 sampler2D samplerCube [2] [] .length()
.xy .x ? : , ; ( ) { } = += %= <<= ++ - ~ == && ^^ / % 0 1.0 1e39 0xffffffffu 2147483648 true
iChannel0 iTime gl_FragCoord gl_FragColor texture textureOffset modf smoothstep clamp inverse main
effect field Inputs //@range(0,1) //@color""".split()


def mutate(data, max_size, seed):
    """Mostly by whole tokens, which gets much deeper than changing bytes."""
    chance = random.Random(seed)
    tokens = re.findall(r"\w+|\s+|.", data.decode(errors="ignore"))
    if not tokens or chance.random() < 0.3:
        return atheris.Mutate(data, max_size)
    start, other = chance.randrange(len(tokens)), chance.randrange(len(tokens))
    word = chance.choice(WORDS)
    pieces = [
        [],
        tokens[other : other + chance.randint(1, 12)],
        [("\n" if "#" in word else " ") + word + " "],
    ]
    tokens[start : start + chance.choice((0, 1, 1, 1, 3))] = chance.choice(pieces)
    return "".join(tokens).encode()[:max_size]


def compile_everywhere(data):
    SOURCE.write_bytes(data)
    try:
        program = load_program(SOURCE, {})
        for target in TARGET_NAMES:
            compile_program(program, target)
    except ShadergenError:
        pass


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        SOURCE = Path(folder, "fuzzed.glsl")
        atheris.Setup(sys.argv, compile_everywhere, custom_mutator=mutate)
        atheris.Fuzz()
