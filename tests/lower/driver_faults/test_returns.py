from shadergen.lower.driver_faults.returns import MOST_EXITS, merge_many_returns
from tests.helpers.transforms import lowered


def table(rows):
    tests = "".join(f"if (n == {k}) {{ return {k}; }} " for k in range(rows))
    return f"int f(int n) {{ {tests}return 99; }}"


def test_many_returns_become_one():
    def row(k):
        return f"if (n == {k}) {{ result = {k}; pending = false; }}"

    guarded = "".join(f"if (pending) {{ {row(k)} }} " for k in range(1, MOST_EXITS))
    assert lowered(merge_many_returns, table(MOST_EXITS)) == (
        f"int f(int n) {{ int result; bool pending = true; {row(0)} {guarded}"
        "if (pending) { result = 99; pending = false; } return result; }"
    )


def test_a_few_stay():
    assert lowered(merge_many_returns, table(3)) == table(3)
