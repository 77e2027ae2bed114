"""Run one transform on a few lines of GLSL, and show what it makes of them."""

import tempfile
from dataclasses import replace
from pathlib import Path

from shadergen.compile.driver import load_program
from shadergen.emit.dump import dump
from shadergen.ir.tree import Function
from shadergen.ir.verify import verify
from shadergen.lower.entry.stages import add_stage_entries
from shadergen.lower.simplify.prune import prune


def program_of(source, **options):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.glsl")).write_text(source, encoding="utf-8")
        return load_program(path, options)


def show(module, *, helpers=False):
    """On one line. The functions that a transform brings along are left out, unless asked for."""
    verify(module, "in the test")
    shown = tuple(
        item
        for item in prune(module).declarations
        if helpers or not (isinstance(item, Function) and item.callee.synthetic)
    )
    return " ".join(dump(replace(module, declarations=shown)).split())


def lowered(lowering, source, **settings):
    return show(lowering(prune(program_of(source).module), **settings))


def pair_of(vertex, fragment):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.frag").write_text(fragment, encoding="utf-8")
        (path := Path(folder, "a.vert")).write_text(vertex, encoding="utf-8")
        return load_program(path, {})


def kernel_of(source):
    return program_of(f"layout(local_size_x = 4) in; {source}")


def entered(program):
    """The module of a program or a kernel, as the targets' transforms get it."""
    return prune(add_stage_entries(program.module, program))
