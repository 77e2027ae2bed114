"""What golden/shaders holds. Running this module rewrites it."""

import shadergen
from shadergen.compile.targets import DEFAULT_TARGETS
from shadergen.support.paths import builtin_sources
from tests.helpers.sources import ROOT
from tests.helpers.twins import TWINS

LIBRARY = ROOT / "tests/compile/land.glsl"
SNAPSHOTS = (
    ([*builtin_sources(), LIBRARY], [*DEFAULT_TARGETS, "hlsl"]),
    (["cloud-detail", "sky-clouds", LIBRARY], TWINS),
)

if __name__ == "__main__":
    for sources, targets in SNAPSHOTS:
        shadergen.build(sources, targets=targets, strict=True)
