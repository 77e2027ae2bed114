from shadergen.analysis.branch_depth import branch_depth
from shadergen.lower.driver_faults.predication import merge_many_returns, predicate_branches
from shadergen.lower.simplify.prune import prune
from tests.helpers.sources import shadertoy
from tests.helpers.transforms import lowered, program_of, show


def test_the_depth_no_longer_grows_with_the_jumps():
    def depths(count):
        skips = "if (p.x > c.x) continue; if (p.y > c.y) return;" * count
        module = prune(program_of(shadertoy(f"while (c.x < 2.0) {{ {skips} c++; }}")).module)
        flat = predicate_branches(module)
        assert "continue" not in show(flat)
        return branch_depth(module), branch_depth(flat)

    assert (depths(1), depths(50)) == ((5, 5), (103, 5))


def table(rows):
    tests = "".join(f"if (n == {k}) {{ return {k}; }} " for k in range(rows))
    return f"int f(int n) {{ {tests}return 99; }}"


def test_many_returns_become_one():
    flat = merge_many_returns(prune(program_of(table(100)).module))
    assert (show(flat).count("return"), branch_depth(flat)) == (1, 1)


def test_a_few_returns_stay():
    assert lowered(merge_many_returns, table(3)) == table(3)
