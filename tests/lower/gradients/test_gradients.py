"""`@gradient`, against central differences."""

import os
import re

import numpy as np
import pytest
from hypothesis import given, settings, strategies

import shadergen
from shadergen.ir import builtins
from shadergen.lower.gradients.promises import differentiate
from tests.helpers.expressions import VECTORS
from tests.helpers.programs import Generator
from tests.helpers.targets import TARGETS, Trial, draw_everywhere
from tests.helpers.transforms import lowered
from tests.helpers.twins import TWINS

POINTS, STEP = 24, 2**-8
# For each function, one row has the gradient, and the next two the differences ahead and behind.
FIELD = """
vec4 field(vec2 uv) {{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    vec3 at = fract(float(texel.x + 1) * vec3(0.8191725, 0.6710436, 0.5497005)) * {span} - {shift};
    int row = texel.y % 3;
    float way = row == 1 ? {step} : -{step};
    vec4 result = vec4(0.0);
    {rows}
    return result;
}}"""
ROW = """if (texel.y / 3 == {number}) {{
    {type} p = {type}(at), slope;
    start();
    result.w = {name}Grad(p, slope);
    result.xyz = vec3(slope{pad});
    if (row > 0) for (int axis = 0; axis <= {size}; axis++) {{
        start();
        float value = {name}(p + way * {type}(equal(ivec3(0, 1, 2), ivec3(axis == 0 ? 9 : axis - 1))));
        if (axis == 0) result.w = value; else result[axis - 1] = (value - result.w) / way;
    }}
}}"""


def trial(source, span=2.0, shift=1.0):
    functions = re.findall(r"// @gradient\nfloat (\w+)\((\w+) \w+\)", source)
    rows = (
        ROW.format(number=n, name=name, type=t, size=(k := VECTORS[t][1]), pad=", 0" * (3 - k))
        for n, (name, t) in enumerate(functions)
    )
    source += "" if "void start()" in source else "\nvoid start() {}"
    text = source + FIELD.format(rows="\n".join(rows), step=STEP, span=span, shift=shift)
    return Trial(text, size=(POINTS, 3 * len(functions)), format="rgba32f")


def verified(texels, least_smooth=0.6):
    """Where the differences ahead and behind disagree, a kink or a jump lies between them."""
    assert not isinstance(texels, str), texels
    for exact, ahead, behind in texels.reshape(-1, 3, POINTS, 4):
        np.testing.assert_allclose(exact[:, 3], ahead[:, 3], rtol=1e-4, atol=1e-4)
        exact, central = exact[:, :3], (ahead + behind)[:, :3] / 2
        rounding = 1e-6 * (1 + np.abs(ahead[:, 3:])) / STEP
        bend = np.abs(ahead - behind)[:, :3]
        is_smooth = bend < 0.05 * (1 + np.abs(central))
        assert np.isfinite(exact).all() and is_smooth.mean() >= least_smooth
        allowed = rounding + 0.6 * bend + 1e-3 * np.abs(central)
        assert (np.abs(exact - central) <= allowed)[is_smooth].all(), (exact, central)
    return np.abs(texels[::3, :, :3]).max(axis=(1, 2))


def moving(type_, n):
    """A value between 0.15 and 0.85 that depends on p, and differs with n."""
    if type_.scalar != "float":
        return f"{type_}(ivec4(1, 0, 0, 1))"
    waves = (
        f"0.5 + 0.35 * sin(p.{'xyz'[(n + k) % 3]} * {n + 1}.0 + p.y + {k * k + 2 * n}.0)"
        for k in range(type_.size)
    )
    return f"{type_}({', '.join(waves)})"


def calling(number, callee):
    arguments = [moving(type_, n) for n, type_ in enumerate(callee.types)]
    match callee.name:
        case "acosh":
            arguments[0] += " + 1.0"
        case "inverse":
            arguments[0] += f" + {callee.returns}(3.0)"
        case "modf":
            arguments = [f"3.0 * {arguments[0]}", "whole"]
        case "smoothstep" | "clamp":
            arguments[1 + (callee.name == "clamp")] += " + 0.75"
        case "faceforward" | "refract":
            arguments[1] += " - 0.5"
    returns = callee.returns
    parts = [f"r[{c}][{r}]" for c in range(returns.columns) for r in range(returns.rows)]
    if returns.kind != "matrix":
        parts = ["r"] if returns.size == 1 else [f"r[{r}]" for r in range(returns.rows)]
    weighted = " + ".join(f"{n + 1}.0 * {part}" for n, part in enumerate(parts))
    return (
        f"// @gradient\nfloat f{number}(vec3 p) {{ {returns} whole, r = "
        f"{callee.name}({', '.join(arguments)}); return {weighted}; }}\n"
    )


@pytest.mark.draws
def test_every_built_in_function():
    callees = [
        callee
        for name in sorted(builtins.NAMES)
        if not name.startswith(("dFd", "fwidth", "frexp"))
        for callee in builtins.overloads(name)
        if callee.types and callee.returns.scalar == callee.types[0].scalar == "float"
        if callee.types[0].rows in (1, 3) or "mat" in callee.types[0].name
    ]
    groups = [callees[start : start + 16] for start in range(0, len(callees), 16)]
    trials = [trial("".join(calling(*each) for each in enumerate(group))) for group in groups]
    steepest = np.concatenate(
        [verified(row["gles300"]) for row in draw_everywhere(trials, ["gles300"])]
    )
    flat = {callee.name for callee, slope in zip(callees, steepest, strict=True) if slope == 0}
    assert flat <= {*"ceil floor round roundEven sign step trunc normalize".split()}
    assert len(callees) > 120


LANGUAGE = """#include <shadergen/noise/fractal.glsl>
#include <shadergen/noise/warp.glsl>
struct Hit { float d; vec3 color; int id; };
struct Scene { Hit hits[2]; mat2 turn; };
float glow = 0.0;
void start() { glow = 0.25; }
Hit nearer(Hit a, Hit b) { return a.d < b.d ? a : b; }
float box(vec3 p, vec3 b) { vec3 q = abs(p) - b; return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0); }
void turn(inout vec2 p, float a) { p *= mat2(cos(a), sin(a), -sin(a), cos(a)); }
bool split(vec2 p, out float r, out float angle) { r = length(p); angle = atan(p.y, p.x); return r > 0.5; }
float shine(float x) { glow += x * x; return glow; }

// @gradient
float scene(vec3 p) {
    turn(p.zx, 0.3 * p.y);
    Scene s;
    s.hits[0] = Hit(box(p, vec3(0.7)), normalize(p), 1);
    s.hits[1] = Hit(distance(p, vec3(1)) - 0.4, vec3(1), 2);
    s.turn = mat2(p.x) + p.y;
    Hit h = nearer(s.hits[0], s.hits[1]);
    h = Hit(h.color.g, vec3(h.d), h.id);
    return h.d + h.color.r + (mat3(s.turn / (2.0 + s.turn * s.turn)) * p).z;
}
// @gradient
float flow(vec2 p) {
    float r, angle, sum = 0.0;
    for (float t = p.x * 0.01; t < 2.5 && split(p + t, r, angle); t += 1.0 + 0.01 * r) {
        if (r > 3.0) continue;
        sum -= sin(angle) / r--;
        switch (int(t + 0.5)) { case 0: sum *= r; case 1: sum += p.y; break; default: return sum * sum; }
    }
    do { p = p.yx * 0.5; } while (shine(p.x) < 0.0);
    return sum + shine(p.y) * glow + sqrt(max(p.x, 0.0)) * 0.01 + pow(max(p.y, 0.0), 1.5) + pow(abs(p.x), 2.0);
}
// @gradient
float line(float x) {
    float table[3] = float[3](x, 2.0, x * x), whole = x;
    table[1] *= modf(x * 2.0, whole);
    return table[int(floor(x + 1.0))] + whole + perlin(vec3(x, 0.3, -x)) + flowNoise(vec2(0.3), 1u, x);
}
// @gradient
float land(vec2 p) {
    vec2 q = domainWarp(p * 0.5, 1u, 0.3, 2) + 0.02 * curl(p);
    return perlinRidged(q, 3u, 2, 2.0, 0.5 + 0.1 * p.x, 0.5) + worley(q.yx) + valueFbm(p, ivec2(4), 1u, 2, 2, 0.5);
}
// @gradient
float steepness(vec2 p) { vec2 slope; flowGrad(p * 0.3, 1u, 0.5, slope); float rate; lineGrad(0.2 * p.x + 0.25, rate); return slope.x * rate; }
"""


@pytest.mark.draws
def test_the_whole_language_on_every_target_and_twin():
    (row,) = draw_everywhere([trial(LANGUAGE)], (*TARGETS, *TWINS, "hlsl"))
    for texels in row.values():
        assert verified(texels).min() > 0.1


class Differentiable(Generator):
    """Every float ends up in one sum, which is a function of `spot`."""

    def absorb(self, text, type_):
        if type_ not in VECTORS:
            return super().absorb(text, type_)
        scalar, size = VECTORS[type_]
        padded = f"vec4({text}{', 0' * (4 - size)})"
        return f"total += dot({padded}, vec4(1.0, -0.5, 0.25, 0.75));" * (scalar == "float")

    def program(self):
        head, _, body = (
            super().program().partition("void mainImage(out vec4 fragColor, in vec2 fragCoord) {")
        )
        starts = re.findall(r"^ \S+ (\w+ = .*;)$", head, re.MULTILINE)
        body = re.sub(r"ivec2 pixel = .*", "ivec2 pixel = ivec2(spot);", body, count=1)
        body = re.sub(r"fragColor = .*", "return total + spot.x;", body)
        start = f"void start() {{ total = 0.0; {' '.join(starts)} }}"
        return f"float total;\n{head}{start}\n// @gradient\nfloat f(vec3 spot) {{{body}"


@pytest.mark.draws
@settings(max_examples=int(os.environ.get("GRADIENT_BATCHES", "2")), deadline=None)
@given(strategies.randoms(use_true_random=True))
def test_random_programs(random):
    trials = [trial(Differentiable(random).program(), 6.0, 3.0) for _ in range(8)]
    varying = 0
    for each, row in zip(trials, draw_everywhere(trials, ["cpp"]), strict=True):
        print(each.source)
        verified(row["cpp"])
        varying += np.abs(row["cpp"][0, :, 1:3]).max() > 1e-3
    # A program returns its sum plus `spot.x`, so only the other axes show that the sum has a slope.
    assert varying >= 2


def test_it_reads_as_written_by_hand():
    source = """// @gradient
        float bump(vec2 p, float width) { vec2 q = p / width; float h = exp(-dot(q, q)); h += floor(p.x); return h; }"""
    assert (
        "float bumpGrad(vec2 p, float width, out vec2 gradient) { vec2 q = p / width; "
        "float qRate = 1.0 / width; float h = exp(-dot(q, q)); vec2 hGrad = h * -(2.0 * qRate) * q; "
        "h += floor(p.x); gradient = hGrad; return h; }"
    ) in lowered(differentiate, source)


def test_a_gradient_that_the_author_wrote_is_used(write):
    source = write(
        "a.glsl",
        """// @gradient rampSlope
        float ramp(vec2 p) { return p.x; }
        float rampSlope(vec2 p, out vec2 slope) { slope = vec2(7.0, 5.0); return p.x; }
        // @gradient
        vec2 both(vec2 p) { return vec2(ramp(2.0 * p), p.x * p.y); }""",
    )
    value, columns = shadergen.evaluate(source, "bothGrad", [3.0, 4.0])
    assert (value.tolist(), columns.tolist()) == ([6, 12], [[14, 4], [10, 3]])


def test_what_does_not_reach_the_result_needs_no_derivative(write):
    source = write(
        "a.glsl",
        """#include <shadergen/noise/hash.glsl>
        uniform sampler2D mask;
        // @gradient
        float f(vec2 p) {
            float seen = texture(mask, p).a;
            return seen > 0.5 ? p.x * p.y + 0.0 * random1(floatBitsToInt(floor(p)), 0u) : 0.0;
        }""",
    )
    ones = {"mask": np.ones((1, 1, 4), "f4")}
    assert shadergen.evaluate(source, "fGrad", [3.0, 4.0], parameters=ones)[1].tolist() == [4, 3]


@pytest.mark.parametrize(
    ("function", "place", "message"),
    [
        ("float f(vec2 p) { return texture(t, p).x; }", "3:26", "texture() has no derivative"),
        ("float f(vec2 p) { return g(p.x); }", "1:47", "fwidth() has no derivative"),
        (
            "float f(float x) { int n = floatBitsToInt(x); return intBitsToFloat(n / 2); }",
            "3:28",
            "the bits",
        ),
        ("float f(int n) { return 1.0; }", "2:4", "to take one as its first argument"),
        ("int f(vec2 p) { return 1; }", "2:4", "to return a float"),
        ("float f() { return 1.0; }", "2:4", "first argument"),
        (
            "float f(float x) { return x; } float fGrad(float x, out float g) { return g = x; }",
            "3:38",
            "already defined",
        ),
    ],
)
def test_what_has_no_gradient_is_a_located_error(write, function, place, message):
    before = "uniform sampler2D t;float g(float x) { return fwidth(x); }"
    source = write(
        "a.glsl", f"{before}\n// @gradient\n{function}\nvec4 field(vec2 p) {{ return p.xyxy; }}"
    )
    with pytest.raises(
        shadergen.SourceError, match=rf"a\.glsl:{place}: error: .*{re.escape(message)}"
    ):
        shadergen.generate(source, "wgsl")


STEEP = """
float blend(float a, float b, float k) { float sum = exp2(-k * a) + exp2(-k * b); return -log2(sum) / k; }
float grown(float x) { return 50.0 * exp(x); }
// @gradient
float logistic(vec2 p) { return 1.0 / (1.0 + exp(200.0 * p.x)) + 2.0 / (50.0 + grown(90.0 * p.y)); }
// @gradient
float melted(vec2 p) { return -log(exp(-32.0 * p.x) + exp(-32.0 * p.y)) / 32.0; }
// @gradient
float called(vec2 p) { return blend(p.x, p.y, 32.0 * 1.442695); }
// @gradient
float gathered(vec2 p) {
    float sum = 0.0;
    for (int n = 0; n < 2; n++) sum += exp(-32.0 * p[n]);
    return -log(sum) / 32.0;
}
// @gradient
float softplus(vec2 p) { float e = exp(40.0 * p.x); return log(1.0 + e) / 40.0; }
// @gradient
float rim(vec2 p) { return smoothstep(0.0, 1.0, exp(vec2(60.0) * p).x) + exp(-exp(60.0 * p.y)); }
// @gradient
float alsoRead(vec2 p) { float sum = exp(p.x) + exp(p.y); return log(sum) + 0.1 * sum; }
// @gradient
float vanishing(vec2 p) { return 1.0 / (1.0 + 1.0 / exp(-20.0 * p.x * p.x)); }
"""


def _logistic(x):
    return 0.5 * (1 + np.tanh(x / 2))


def _melted(x, y):
    return -np.logaddexp(-32 * x, -32 * y) / 32


STEEP_VALUES = {
    "logistic": lambda x, y: _logistic(-200 * x) + 0.04 * _logistic(-90 * y),
    "melted": _melted,
    "called": _melted,
    "gathered": _melted,
    "softplus": lambda x, _: np.logaddexp(0, 40 * x) / 40,
    "rim": lambda x, y: (
        (t := np.exp(60 * x).clip(0, 1)) * t * (3 - 2 * t) + np.exp(-np.exp(60 * y))
    ),
    "alsoRead": lambda x, y: np.logaddexp(x, y) + 0.1 * (np.exp(x) + np.exp(y)),
    "vanishing": lambda x, _: _logistic(-20 * x * x),
}


@pytest.mark.parametrize("target", ["gles300", "wgsl", "js"])
@pytest.mark.draws
def test_exponentials_that_overflow_leave_the_gradient_right(write, target):
    source, step = write("a.glsl", STEEP), 1e-7
    points = np.random.default_rng(0).uniform(-3.5, 3.5, (4000, 2)).astype("f4")
    x, y = points.astype("f8").T
    for name, exact in STEEP_VALUES.items():
        values, slopes = shadergen.evaluate(source, f"{name}Grad", points, target=target)
        rises = exact(x + step, y) - exact(x - step, y), exact(x, y + step) - exact(x, y - step)
        np.testing.assert_allclose(values, exact(x, y), atol=1e-4, err_msg=name)
        np.testing.assert_allclose(slopes.T, np.divide(rises, 2 * step), 1e-3, 1e-3, err_msg=name)


@pytest.mark.parametrize(
    ("body", "is_guarded"),
    [
        ("float h = exp(sin(p.x) - 1.0) / k;", False),
        ("float wave = sin(p.x) - 1.0, h = exp(abs(k) * wave);", False),
        ("float h = exp2(-dot(p, p) / (k * k));", False),
        ("float h = pow(unit(p.x), 32.0);", False),
        ("float h = cosh(2.0 * cos(p.x));", False),
        ("float h = 1.0 / (1.0 + exp(-length(p)));", False),
        ("float h = exp(k * (sin(p.x) - 1.0));", True),
        ("float h = exp(100.0 * sin(p.x));", True),
        ("float h = pow(exp(20.0 * sin(p.x)), 8.0);", True),
        ("float h = pow(unit(p.x), k);", True),
        ("float wave = sin(p.x); wave *= k; float h = exp(wave);", True),
        ("float h = pow(exp(-length(p)), -2.0);", True),
        ("float h = 1.0; h /= exp(-length(p));", True),
    ],
)
def test_a_slope_is_guarded_only_if_it_may_overflow(body, is_guarded):
    source = f"""float unit(float x) {{ return clamp(x, 0.0, 1.0); }}
        // @gradient
        float f(vec2 p, float k) {{ {body} return tanh(h); }}"""
    assert ("finiteRate" in lowered(differentiate, source)) == is_guarded
