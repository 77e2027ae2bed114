"""Every function of the library: against its golden on every target, against NumPy, and for the
properties that it promises. LIBRARY_GOLDEN=extend adds goldens for new functions.
"""

import os
import re
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import shadergen
from scripts.noise_catalog import PERIOD, SAMPLE_ARGUMENTS, entries, stated_range
from scripts.noise_reference import by_name, page
from tests.helpers import recipes
from tests.helpers.sources import ROOT
from tests.helpers.targets import TARGETS, TOLERANCE, Trial, draw_everywhere
from tests.helpers.twins import TWINS

ENTRIES = {entry.signature: entry for entry in entries()}
NOISES = [signature for signature, entry in ENTRIES.items() if "p" in entry.parameters]
GOLDEN = ROOT / "golden/library.npz"
# LLVM takes exponential time over a long row of loops.
PER_PROGRAM, PER_TWIN = 8, 48

RANDOM = np.random.default_rng(5)
# On a grid of 2^-12 (2^-7 far out), so that shifts by whole cells are exact.
NEAR = RANDOM.integers(-8 * 4096, 8 * 4096, (256, 4)) / 4096
ON_EDGES = np.where(RANDOM.random((256, 4)) < 0.6, RANDOM.integers(-2, 3, (256, 4)) / 2, NEAR)
POINTS = {
    "near": NEAR,
    "a period away": NEAR + RANDOM.integers(-3, 4, (256, 4)) * PERIOD,
    "before an edge": ON_EDGES - 2**-16,
    "on an edge": ON_EDGES,
    "after an edge": ON_EDGES + 2**-16,
    "far": np.rint(NEAR * 128) / 128 + RANDOM.choice([-100_000, 100_000], (256, 4)),
}
GOLDEN_POINTS = 8
# Of a vector's components, the sum whose gradient is checked.
BLEND = (0.25, -0.125, 0.0625)


def shown(entry, call):
    """Two vec4s that hold all of a call's results."""
    returns, n = entry.returns, entry.dimensions
    pad = ", 0" * (4 - returns.rows)
    if returns.scalar == "uint":
        first, second = f"vec4(r >> 16u{pad}) / 65536.0", f"vec4(r & 0xffffu{pad}) / 65536.0"
    elif entry.name == "drift":
        first, second = "vec4(r.rest, 0, 0, 0)", "vec4(r.laps >> 16, r.laps & 0xffff, 0, 0)"
    elif entry.name == "nearestCell":
        first, second = "vec4(r.f1, r.f2, r.id, 0)", f"vec4(r.offset{', 0' * (4 - n)})"
    elif returns.rows > 1 and "gradient" in entry.parameters:
        first, second = f"vec4(r{pad})", f"vec4(vec{n}(vec3{BLEND}) * gradient{pad})"
    else:
        first, second = f"vec4(r{pad})", f"vec4(gradient{', 0' * (4 - max(n, 2))})"
    slope = entry.parameters.get("gradient", f"vec{max(n, 2)}")
    return f"{slope} gradient = {slope}(0); {returns} r = {call}; result = row % 2 == 0 ? {first} : {second};"


def evaluate(calls, points, targets):
    """{target: [call, which of the two vec4s, point, component]} for (entry, call) pairs."""
    trials, on_cpu = [], targets == TWINS
    # Calls in one twin share their kernels, and a GPU's compiler would inline each again.
    step = PER_TWIN if on_cpu else PER_PROGRAM
    for start in range(0, len(calls), step):
        some = calls[start : start + step]
        source = "".join(f"#include <shadergen/noise/{entry.file}>\n" for entry, _ in some)
        source += f"uniform vec4 points[{len(points)}];" if on_cpu else "uniform sampler2D points;"
        point = (
            "points[int(gl_FragCoord.x)]"
            if on_cpu
            else "texelFetch(points, ivec2(gl_FragCoord.x, 0), 0)"
        )
        source += "\nvec4 field(vec2 uv) { int row = int(gl_FragCoord.y);\n"
        source += f"vec4 at = {point}, result = vec4(0);\n"
        source += "".join(
            f"if (row / 2 == {n}) {{ {shown(*pair)} }}\n" for n, pair in enumerate(some)
        )
        given = {"points": points.ravel().tolist() if on_cpu else points[None].astype("f4")}
        size = (len(points), 2 * len(some))
        trials.append(
            Trial(source + "return result; }", size=size, format="rgba32f", parameters=given)
        )
    rows = draw_everywhere(trials, targets)
    assert [text for row in rows for text in row.values() if isinstance(text, str)] == []
    return {
        t: np.concatenate([row[t] for row in rows]).reshape(-1, 2, len(points), 4) for t in targets
    }


CALLS = [(entry, entry.call()) for entry in ENTRIES.values()]


@pytest.fixture(scope="module")
def everywhere():
    drawn = evaluate(CALLS, NEAR[:GOLDEN_POINTS], TARGETS)
    return {target: dict(zip(ENTRIES, results, strict=True)) for target, results in drawn.items()}


@pytest.fixture(scope="module")
def sampled():
    """sampled[signature][which points] is [which vec4, point, component]."""
    results = evaluate(CALLS, np.concatenate(list(POINTS.values())), ["gles300"])["gles300"]
    return {
        signature: dict(zip(POINTS, np.split(result, len(POINTS), axis=1), strict=True))
        for signature, result in zip(ENTRIES, results, strict=True)
    }


def statement(entry, **changed):
    """The function in NumPy, as a function of points."""
    given = {
        name: value
        for name, value in (SAMPLE_ARGUMENTS | changed).items()
        if name in entry.parameters
    }
    given = {
        "seed": 0,
        "period": PERIOD[: entry.dimensions] if "period" in entry.parameters else 0,
    } | given
    if fractal := re.fullmatch(r"([a-z]+)(Fbm|Ridged|Billow|PingPong)(Grad)?", entry.name):
        return partial(
            recipes.fractal, recipes.BASES[fractal[1]], recipes.FOLDS[fractal[2]], **given
        )
    name = (
        re.sub("Grad|Noise", "", entry.name)
        .replace("flow", "simplex")
        .replace("worleyPuffs", "puffs")
    )
    return partial(getattr(recipes, re.sub("[A-Z]", lambda m: f"_{m[0].lower()}", name)), **given)


def assert_close(entry, results, points, tolerance, **changed):
    expected = statement(entry, **changed)(points[:, : entry.dimensions])
    if entry.name == "nearestCell":
        np.testing.assert_allclose(results[1, :, : entry.dimensions], expected[3], atol=tolerance)
        expected = np.stack(expected[:3], axis=-1)
    expected = expected.reshape(len(points), -1)
    np.testing.assert_allclose(
        results[0, :, : expected.shape[1]], expected, atol=tolerance, rtol=2e-7
    )


def test_every_function_matches_its_golden_on_every_target(everywhere):
    if os.environ.get("LIBRARY_GOLDEN") == "extend":
        np.savez_compressed(
            GOLDEN, **everywhere["gles300"] | (dict(np.load(GOLDEN)) if GOLDEN.exists() else {})
        )
    golden = dict(np.load(GOLDEN))
    assert golden.keys() == ENTRIES.keys()
    wrong = [
        (signature, target)
        for target, results in everywhere.items()
        for signature, result in results.items()
        if not np.abs(result - golden[signature]).max() <= TOLERANCE
    ]
    assert wrong == []


def test_a_seed_keeps_its_noise(everywhere):
    """The golden holds the values that the docs promise for good. Entries may only be added."""
    golden = np.load(GOLDEN)
    plain = (s for s, entry in ENTRIES.items() if "rotation" not in entry.parameters)
    for signature in plain:
        np.testing.assert_allclose(
            everywhere["gles300"][signature], golden[signature], atol=2e-4, err_msg=signature
        )


def test_the_float_hash_keeps_the_values_of_the_first_release(write):
    source = write(
        "float.glsl",
        """#include <shadergen/noise.glsl>
        const ivec3 LAP = ivec3(3, 5, 2);
        vec4 tiled(vec3 p) { return vec4(perlin(p, LAP, 7u), simplex(p, LAP, 7u), worley(p, LAP, 7u), cellular(p, LAP, 7u, 0.9, EUCLIDEAN, F2)); }
        vec4 open(vec3 p) { return vec4(perlin(p), simplex(p), flowNoise(p, 3u, 1.1), cellular(p, 9u, 1.0, EUCLIDEAN, CELL_ID)); }""",
    )
    points = [[5.609375, 2.1875, 0.171875], [-3.6875, -3.078125, -7.359375]]
    expected = {
        "tiled": [[0.21331, 0.00867, 0.60812, 0.67754], [-0.08132, 0.13351, 0.72007, 0.78748]],
        "open": [[0.02604, 0.17447, -0.03268, 0.90152], [-0.17839, 0.46256, 0.16218, 0.40979]],
    }
    for name, values in expected.items():
        found = shadergen.evaluate(source, name, points, options={"hash": "float"})
        # Fused multiply-add changes this hash's last digits.
        np.testing.assert_allclose(found, values, atol=0.01)


def is_tried_in_twins(entry):
    """Fractals come from one template, so each base and each fold is tried, but not every pair."""
    if not (fractal := re.fullmatch(r"([a-z]+)(Fbm|Ridged|Billow|PingPong)(Grad)?", entry.name)):
        return True
    turn = list(recipes.BASES).index(fractal[1]) + entry.dimensions
    return list(recipes.FOLDS).index(fractal[2]) == turn % len(recipes.FOLDS)


def test_the_library_is_the_same_in_the_twins(monkeypatch):
    monkeypatch.delenv("SHADERGEN_VERIFY")  # the toolchains check these large programs far sooner
    calls = [pair for pair in CALLS if is_tried_in_twins(pair[0])]
    wanted = evaluate(calls, NEAR[:GOLDEN_POINTS], ("gles300",))["gles300"]
    is_hash = [entry.returns.scalar == "uint" for entry, _ in calls]
    for twin, found in evaluate(calls, NEAR[:GOLDEN_POINTS], TWINS).items():
        assert np.array_equal(found[is_hash], wanted[is_hash]), twin
        np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-3, err_msg=twin)


def test_hashes_have_the_same_bits_on_every_target(everywhere):
    integer = [e for e in ENTRIES.values() if re.fullmatch(r"(hash|random)\d|mixBits", e.name)]
    assert len(integer) == 33
    for entry in integer:
        cells, count = np.floor(NEAR[:GOLDEN_POINTS, : entry.dimensions]), entry.returns.rows
        recipe = recipes.randoms if entry.name.startswith("random") else recipes.hashes
        expected = recipes.mix_bits(cells) if entry.name == "mixBits" else recipe(cells, 7, count)
        for target in TARGETS:
            high, low = everywhere[target][entry.signature][..., :count].astype(float)
            actual = high * 2**32 + low * 2**16 if entry.returns.scalar == "uint" else high
            assert np.array_equal(actual, expected), (entry.signature, target)


@pytest.mark.parametrize("inputs", [1, 2, 3, 4])
def test_each_bit_of_input_or_seed_flips_half_of_each_output_bit(inputs):
    """On the NumPy statement, which the test above ties to the shaders bit for bit."""
    for words in (
        RANDOM.integers(0, 2**32, (4096, inputs + 1)),
        RANDOM.integers(0, 2**13, (4096, inputs + 1)),
    ):
        before = recipes.hashes(words[:, 1:], words[:, 0], 4)
        for word in range(inputs + 1):
            for bit in range(32):
                flipped = words ^ (np.arange(inputs + 1) == word) << bit
                changes = before ^ recipes.hashes(flipped[:, 1:], flipped[:, 0], 4)
                shares = np.unpackbits(changes.astype("<u4").view("u1"), axis=1).mean(axis=0)
                assert np.abs(shares - 0.5).max() < 0.05, (word, bit)


@pytest.mark.parametrize("signature", NOISES)
def test_a_noise_keeps_its_promises(sampled, signature):
    entry, results = ENTRIES[signature], sampled[signature]
    assert_close(entry, results["near"], NEAR, 3e-4)

    if bounds := stated_range(entry.name):
        values = np.concatenate([each[0, :, 0] for each in results.values()])
        assert bounds[0] <= values.min() < values.max() <= bounds[1]

    if "period" in entry.parameters:
        moved = results["a period away"].copy()
        if entry.name.startswith("domainWarp"):
            moved[0, :, : entry.dimensions] -= (POINTS["a period away"] - NEAR)[
                :, : entry.dimensions
            ]
        np.testing.assert_allclose(
            moved, results["near"], rtol=0, atol=4e-6 * (entry.name.startswith("domainWarp"))
        )

    continuous = np.s_[0, :, :2] if entry.name == "nearestCell" else np.s_[0]
    for side in ("before an edge", "after an edge"):
        assert np.abs(results[side] - results["on an edge"])[continuous].max() < 3e-3

    if "gradient" in entry.parameters:
        function, points = statement(entry), NEAR[:, : entry.dimensions]
        weights = BLEND[: entry.returns.rows] if entry.returns.rows > 1 else (1,)
        slopes = recipes.slope_of(lambda p: function(p).reshape(len(p), -1) @ weights, points)
        np.testing.assert_allclose(results["near"][1, :, : entry.dimensions], slopes, atol=3e-3)

    # Far out, a noise is as true as near the origin. Only turning a position rounds it.
    if "rotation" not in entry.parameters:
        assert_close(
            entry,
            results["far"],
            POINTS["far"],
            0.01 if entry.name.startswith("domainWarp") else 3e-4,
        )
    else:
        assert results["far"][0, :, 0].std() == pytest.approx(
            results["near"][0, :, 0].std(), rel=0.3
        )


def test_every_metric_result_and_jitter():
    entry = by_name()["cellular"][2]
    cases = [
        {"metric": m, "result": r, "jitter": j}
        for m, j in ((0, 1), (1, 1), (2, 0.25))
        for r in range(7)
    ]
    results = evaluate([(entry, entry.call(**case)) for case in cases], NEAR, ["gles300"])[
        "gles300"
    ]
    for case, result in zip(cases, results, strict=True):
        assert_close(entry, result, NEAR, 1e-5, **case)


def test_curl_has_no_divergence_and_stays_in_its_range():
    step = 2**-9
    for entry in by_name()["curl"]:
        n = entry.dimensions
        points = np.concatenate(
            [NEAR + sign * step * np.eye(4)[axis] for axis in range(n) for sign in (1, -1)]
        )
        flow = evaluate([(entry, entry.call())], points, ["gles300"])["gles300"][0, 0].reshape(
            n, 2, -1, 4
        )
        terms = np.array([flow[axis, 0, :, axis] - flow[axis, 1, :, axis] for axis in range(n)])
        assert np.abs(terms.sum(axis=0)).max() < 0.005 * np.abs(terms).max()
        assert np.abs(flow).max() < 8 * (n - 1)


@pytest.mark.parametrize("n", [2, 3, 4])
def test_no_choice_of_slopes_takes_simplex_out_of_its_range(n):
    to_space, reach, scale = recipes.SIMPLEX[n]
    p = RANDOM.random((200_000, n))
    away = [(p - corner) @ to_space.T for corner in recipes.around(p, (0, 1))]
    fades = [
        np.maximum(reach - (way * way).sum(axis=-1), 0) ** recipes.FADE_POWERS[n] for way in away
    ]

    def largest(order):
        lengths = (np.linalg.norm(way, order, axis=-1) for way in away)
        return sum(fade * length for fade, length in zip(fades, lengths, strict=True)).max()

    # The most that a slope makes of a way: from a square on its corner, a cube, or a ball.
    assert 0.98 < scale * largest(np.inf if n == 2 else 1) <= 1
    assert n == 4 or 0.99 < recipes.FLOW_SCALES[n] * largest(2) <= 1


def test_remap(sampled):
    (entry,) = by_name()["remap"]
    np.testing.assert_allclose(
        sampled[entry.signature]["near"][0, :, 0], 1 - (NEAR[:, 0] + 9) / 8, atol=1e-6
    )


def test_drift_is_exact_after_a_year(sampled):
    (entry,) = by_name()["drift"]
    rest, laps = sampled[entry.signature]["near"].astype(float)
    for speed, part, (high, low) in zip(NEAR[:, 0], rest[:, 0], laps[:, :2], strict=True):
        travelled = Fraction(speed) * (31_536_000 + Fraction(1, 4))
        assert float(travelled - int(high * 65536 + low) * PERIOD[0]) == pytest.approx(
            part, abs=1e-6
        )
        assert abs(part) <= PERIOD[0] / 2 + abs(speed) + 1


def test_every_function_states_its_facts_and_the_reference_is_current():
    for name, group in by_name().items():
        facts = ["Range:", "Cost:", *["Period:"] * ("p" in group[0].parameters)]
        assert all(fact in group[0].comment for fact in facts), name
        assert (ROOT / f"docs/images/noise/{name}.png").exists()
    assert (ROOT / "docs/noise-functions.md").read_text("utf-8") == page(), "run `make docs`"
