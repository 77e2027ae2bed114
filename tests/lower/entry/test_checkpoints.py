import numpy as np
import pytest

import shadergen
from tests.helpers.drops import to_srgb
from tests.helpers.sources import shadertoy
from tests.helpers.targets import TARGETS

pytestmark = pytest.mark.draws

MARKED = shadertoy(
    """// @stage 2. Pair
    vec2 pair = vec2(0.25, helper(0.25));
    bool left = p.x < 1.0; // @stage Left
    for (int i = 0; i < 3; i++) {
        pair.x += 0.25; // @stage Last round
    }
    c = vec4(pair, left, 1.0);""",
    "float helper(float x) {\n float twice = 2.0 * x; // @stage 1. Twice\n return twice + 0.25; }",
)


@pytest.mark.parametrize("target", TARGETS)
def test_a_checkpoint_is_drawn_alone(write, target):
    source = write("a.glsl", MARKED)
    drawn = [
        shadergen.render(source, target=target, size=(2, 1), stage=s)[0].tolist()
        for s in ("1", "pair", "Left", "4")
    ]
    assert drawn == [
        [[0.5, 0.5, 0.5, 1]] * 2,
        [[0.25, 0.75, 0, 1]] * 2,
        [[1, 1, 1, 1], [0, 0, 0, 1]],
        [[1, 0.75, 0, 1]] * 2,
    ]
    assert "stage" not in shadergen.generate(source, target).code


def test_a_field_has_checkpoints_too(write):
    source = write(
        "f.glsl",
        "#include <shadergen/noise/worley.glsl>\nvec4 field(vec3 p) {\nfloat z = p.z; // @stage Z\nreturn vec4(worley(p)); }",
    )
    assert shadergen.render(source, target="glsl450", size=2, stage="Z")[
        :, 0, 0, 0
    ] == pytest.approx([0, 0.5], abs=0.003)


def test_the_skys_six_checkpoints_make_its_picture():
    def linear(stage):
        pixels = shadergen.render("sky-clouds", size=(64, 36), stage=stage)[..., :3]
        return np.where(pixels <= 0.04045, pixels / 12.92, ((pixels + 0.055) / 1.055) ** 2.4)

    sky, warp, density, opacity, cloud, last = map(linear, ["Sky gradient", "Warp field", *"3456"])
    t = ((density - 0.5) / 0.15).clip(0, 1)
    assert opacity == pytest.approx(t * t * (3 - 2 * t), abs=2e-3)
    assert last == pytest.approx(sky + opacity * (cloud - sky), abs=1e-3)
    assert to_srgb(last) == pytest.approx(
        shadergen.render("sky-clouds", size=(64, 36))[..., :3], abs=1e-4
    )
    assert warp[..., :2].std() > 0.03 and not warp[..., 2].any()


@pytest.mark.parametrize(
    ("text", "stage", "status", "message"),
    [
        (MARKED, "Twise", 2, "did you mean 'Twice'"),
        (shadertoy("c = vec4(0);"), "1", 2, "has no checkpoints"),
        (
            shadertoy("mat2 m = mat2(1); // @stage M\nc = vec4(m);"),
            "M",
            1,
            "a.glsl:3:22: error: @stage marks a line",
        ),
    ],
)
def test_a_wrong_checkpoint(command, write, text, stage, status, message):
    result = command("render", write("a.glsl", text).name, "--stage", stage, "-o", "a.png")
    assert (result.returncode, message in result.stderr) == (status, True)
