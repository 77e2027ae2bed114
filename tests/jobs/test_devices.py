"""What software drivers get wrong, or take minutes over, is right in `render` and `bake`."""

import numpy as np
import pytest

import shadergen
from tests.helpers.targets import TARGETS

X = np.arange(8)
SKIPS = "".join(f"if (x + n == {100 + k}) continue;" for k in range(85))
BREAKS = "".join(f"if (x + n == {190 - 2 * k}) break;" for k in range(95))
NESTED = "".join(f"if (x * 14 > {k}) {{ s++;" for k in range(90)) + "}" * 90
CASES = {
    "an exit that is never taken": ("int n = 0; while (n < 3) { n++; if (n == 0) break; s++; }", 3),
    "the same, on another counter": (
        "int m = 0; for (int n = 0; n < 3; n++) { m--; s++; if (m == 0) break; }",
        3,
    ),
    "a step in the test": ("float n = 1.0; while (n++ < 3.0) { s++; if (n == 1.0) break; }", 2),
    "a value from before the only exit": (
        "int n = 0; do { s = float(n * x); n++; } while (n <= x);",
        X * X,
    ),
    "a return that is never taken": (
        "int n = 0; while (true) { s++; n++; if (n == 0) return vec4(0.0); if (n > 1) break; }",
        2,
    ),
    "the same, in one round": (
        "uint n = 0u; int m = 0; while (true) { m--; s++; if (uint(m) == 0u) return vec4(0.0); n += 2u; if (!(n < 2u)) break; }",
        1,
    ),
    "85 continues": (f"for (int n = 0; n < 3 * one; n++) {{ {SKIPS} s++; }}", 3),
    "95 breaks": (f"for (int n = 0; n < 3 * one; n++) {{ {BREAKS} s++; }}", np.where(X, X % 2, 2)),
    "90 branches inside each other": (NESTED, np.minimum(14 * X, 90)),
}


def baked(write, target, body, before=""):
    source = f"""uniform int one = 1; {before}
        vec4 field(vec2 p) {{ int x = int(p.x * 8.0 + 0.5); float s = 0.0; {body} return vec4(s); }}"""
    return shadergen.bake(write("a.glsl", source), target=target, size=(8, 1), format="r16f")[
        0, :, 0
    ]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", CASES)
def test_branches_and_loops(write, name, target):
    body, expected = CASES[name]
    assert (baked(write, target, body) == expected).all()


def test_what_cannot_be_laid_flat_is_refused(write):
    loops = "".join(f"for (int n{k} = 0; n{k} < one; n{k}++) " for k in range(40))
    try:
        assert (baked(write, "gles300", f"{loops} s++;") == 1).all()  # on a GPU
    except shadergen.RunError as error:
        assert "nest too deeply" in str(error)


def table(type_, count, element):
    return f"{type_}[{count}]({', '.join(map(element, range(count)))})"


@pytest.mark.parametrize("target", ["wgsl", "spirv", "hlsl"])
def test_tables(write, target):
    before = f"""
        const float halves[2000] = {table("float", 2000, lambda n: f"{n / 2}")};
        int back[64] = {table("int", 64, lambda n: f"{-n}")};
        struct Item {{ bool odd; uvec2 pair; mat2 m; }};
        const Item items[8] = {table("Item", 8, lambda n: f"Item({str(n % 2 == 1).lower()}, uvec2({n}, 4294967295u), mat2(0, 0, {n}, 0))")};"""
    body = f"""vec3 local[16] = {table("vec3", 16, lambda n: f"vec3(0, 0, {n})")};
        int n = x; Item item = items[n++];
        s = halves[-back[x] * 250] + local[uint(n)].z + float(item.odd) + float(item.pair.x + item.pair.y + 1u) + item.m[1][0];"""
    assert (baked(write, target, body, before) == 125 * X + X + 1 + X % 2 + X + X).all()
