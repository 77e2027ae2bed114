"""Whole commands, and the compiler in a warm process."""

import os

import shadergen
from benchmarks.timing import command, medians, row
from shadergen.compile.driver import compile_program, load_program
from shadergen.support.paths import builtin_sources
from shadergen.support.spirv import to_spirv
from shadergen.support.stages import FRAGMENT
from shadergen.support.tools import SPIRV_CROSS

TARGETS = ("gles300", "glsl450", "godot", "wgsl")
COLD = {"MESA_SHADER_CACHE_DISABLE": "true"}


def bake_command(folder):
    output = folder / "v.raw"
    for cache, environment in (("warm", {}), ("cold", COLD)):
        theirs = command(256, output, module="benchmarks.textbook", env=os.environ | environment)
        ours = command(
            "bake", "cloud-noise", "--size", 256, "-o", output, env=os.environ | environment
        )
        row(
            f"`bake` of 256³ to `.raw`, {cache} driver cache",
            "textbook script",
            *medians(theirs, ours, runs=3),
        )


def writers(folder):
    def bake(name, *more, size=256):
        return command("bake", "cloud-noise", "--size", size, "-o", folder / name, *more)

    kinds = [(f"v.{suffix}",) for suffix in ("ktx2", "dds", "npy", "png", "exr")]
    kinds += [("v.ktx2", "--mipmaps"), ("v.ktx2", "--format", "r8")]
    raw, *times = medians(bake("v.raw"), *(bake(*kind) for kind in kinds), runs=3)
    for kind, seconds in zip(kinds, times, strict=True):
        row(f"`bake` of 256³ to `{' '.join(kind)[1:]}`", "to `.raw`", raw, seconds)
    (seconds,) = medians(bake("v.ktx2", size=552), runs=1)
    row("ten times the voxels, to `.ktx2`", "ten runs", 10 * times[0], seconds)


def compiler(folder):
    sky = builtin_sources()["sky-clouds"]

    def four_texts(path):
        program = load_program(path, {})
        return [compile_program(program, target).code for target in TARGETS]

    vulkan = shadergen.generate(sky, "spirv").code

    def one_text():
        SPIRV_CROSS.run("-", "--hlsl", "--shader-model", "50", given=to_spirv(vulkan, FRAGMENT))

    times = medians(one_text, lambda: four_texts(sky), runs=15)
    row("the sky to four texts, warm process", "glslang and spirv-cross, one text", *times)

    def long_source(functions):
        lines = [
            f"float f{n}(vec2 p) {{\n    p.yx += {n}.5;\n    return mod(p.x * p.y, 3.0);\n}}"
            for n in range(functions)
        ]
        calls = "".join(f"    x += f{n}(i.uv);\n" for n in range(functions))
        path = folder / f"long{functions}.glsl"
        path.write_text(
            "\n".join(lines)
            + f"\nvec4 effect(Inputs i) {{\n    float x;\n{calls}return vec4(x); }}"
        )
        return lambda: four_texts(path)

    short, long = medians(long_source(200), long_source(2000), runs=2)
    row("10,000 lines to four texts", "ten times 1,000", 10 * short, long)


def build_command(folder):
    line = ("build", "sky-clouds", *(f"-t{t}" for t in TARGETS if t != "godot"), "-o", folder)
    fresh, again, help_ = medians(
        command(*line, env=os.environ | {"SHADERGEN_NO_CACHE": "1"}),
        command(*line),
        command("--help"),
    )
    row("`build sky-clouds`, three targets, validated", "", 0, fresh)
    row("the same when nothing changed", "", 0, again)
    row("`--help`", "", 0, help_)
