from shadergen.analysis.branch_depth import branch_depth
from shadergen.lower.driver_faults.predication import predicate_branches
from shadergen.lower.simplify.prune import prune
from tests.helpers.sources import shadertoy
from tests.helpers.transforms import program_of, show


def test_the_depth_no_longer_grows_with_the_jumps():
    def depths(count):
        skips = "if (p.x > c.x) continue; if (p.y > c.y) return;" * count
        module = prune(program_of(shadertoy(f"while (c.x < 2.0) {{ {skips} c++; }}")).module)
        flat = predicate_branches(module)
        assert "continue" not in show(flat)
        return branch_depth(module), branch_depth(flat)

    assert (depths(1), depths(50)) == ((5, 5), (103, 5))
