"""What GLSL leaves undefined, or drivers get wrong, has one documented meaning on every target."""

import pytest

from tests.helpers.sources import shadertoy
from tests.helpers.targets import Trial, faults_by_name

# `one` is 1.0, but no compiler knows it.
CASES = {
    "reversed smoothstep": ("c = vec4(smoothstep(one, 0.0, 0.25), smoothstep(1.0, 0.0, vec3(0.25, -1, 2)));", (0.84375, 0.84375, 1, 0)),
    "negative remainders": (
        "int n = -7 * int(one), m = n; m %= 4; c = vec4(n % 4, m, 7 % (n + 3), -7 % 4) / 8.0 + 0.5;",
        (0.125, 0.125, 0.875, 0.125),
    ),
    "reversed clamp": ("c = vec4(clamp(one * 0.5, 0.75, 0.25));", 0.25),
    "halves round to even": ("c = round(vec4(0.5, 1.5, 2.5, 3.5) * one) / 4.0;", (0, 0.5, 0.5, 1)),
    "variables start at zero, every time round": (
        "float many[40]; for (int i = 0; i < 3; i++) { float x; vec2 v; x += 0.25; v.x += x; c.xy += v; } c.z = many[39] + unset + 0.5;",
        (0.75, 0, 0.5, 1),
    ),
    "out parameters start at zero": ("c = vec4(0.5); maybe(c.x, one < 0.0); maybe(c.y, one > 0.0);", (0, 1, 0.5, 0.5)),
    "running off the end returns zero": ("c = vec4(partial(one), partial(-one), 0, 0) + 0.25;", (0.75, 0.25, 0.25, 0.25)),
    "operands go left to right": (
        "state = 0.25 * one; float x = state; c = vec4(first(state, bump()), x + (x = 0.5), state - bump() + 1.0, 0);",
        (0.25, 0.75, 0.75, 0),
    ),
    "a compound assignment reads its target last": ("state = 0.25 * one; state += bump(); c = vec4(state / 2.0);", 0.5),
    "continue inside nested switches": (
        "for (int i = 0; i < 4; i++) { switch (i / 2) { case 1: switch (i + int(one)) { case 3: continue; } c.y += 0.5; } c.x += 0.25; }",
        (0.75, 0.5, 0, 1),
    ),
    "an index out of range that is never used": ("if (unwritten < 4) c[unwritten] = 1.0; c.x = 0.5;", (0.5, 0, 0, 1)),
    "a remainder that only looks as if it could not be negative": (
        "ivec2 q = ivec2(p); int big = (q.x + 1) * 65536; int wrapped = (big | 1) * 0 + 2147483647 + (q.x & 0) + 2; int late = q.x; late = -7; c = -vec4(wrapped % 4, late % 4, (q.x - q.x - 6) % 4, int(p.x * 0.0 - 5.0) % 4) / 4.0;",
        (0.75, 0.75, 0.5, 0.25),
    ),
    "an array that a loop fills only in part, or from itself": (
        "float a[20], b[20]; for (int i = 0; i < 19; i++) a[i] = 1.0; for (int i = 0; i < 20; i++) b[i] = b[19 - i] + 0.25; c = vec4(a[19], a[0], b[0], b[19]);",
        (0, 1, 0.25, 0.5),
    ),
    "constants that appear once a side effect has been moved out": (
        "uint n = 1u, m = 2u; m *= max(0u, (n++, 5u)); c = vec4(m, n, (n++, 0xf0000000u) << 4, (n++, 4294967295u) + 3u) / 10.0;",
        (1, 0.2, 0, 0.2),
    ),
    "infinite constants": (
        "const float far = 1.0 / 0.0; c = vec4(min(far, one), isinf(far * one), step(-far, one), one / 1e39);",
        (1, 1, 1, 0),
    ),
    "tiny constants": ("c = vec4(one * 1e-20 * 0.5e20, 2.3283064e-10 * one * 2147483648.0, 0, 0);", (0.5, 0.5, 0, 0)),
    "constant shifts count modulo 32": ("c = vec4(uint(one) << 33) / 4.0;", 0.5),
    "a division by constant zero that never runs": ("int n = int(one); if (one < 0.0) n /= 0; c = vec4(n);", 1),
}  # fmt: skip
SHARED = """float unset, state; int unwritten = 7;
void maybe(out float x, bool now) { if (now) x = 1.0; }
float partial(float x) { if (x > 0.0) return 0.5; }
float bump() { return state += 0.25; }
float first(float a, float b) { return a; }"""


@pytest.fixture(scope="module")
def faults():
    return faults_by_name(
        {
            name: Trial(shadertoy(f"float one = iResolution.z;\n{body}", SHARED), expected, (2, 2))
            for name, (body, expected) in CASES.items()
        }
    )


@pytest.mark.parametrize("name", CASES)
def test_has_its_documented_meaning(faults, name):
    assert faults[name] == {}
