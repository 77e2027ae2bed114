"""Random kernels with barriers in divergent branches, loops and calls.

No invocation reads what another wrote, so the barriers must change nothing.
"""

import random


def kernel(seed):
    """Return a kernel, in which `WAIT` stands where it may have a barrier."""
    chance, names = random.Random(seed), iter(range(10**6))

    def test():
        value = chance.choice(["sum", "id", "id + sum", "n", "n + gl_WorkGroupID.x"])
        return f"({value}) % {chance.randint(2, 4)}u == {chance.randint(0, 1)}u"

    def block(depth, jumps, calls):
        return " ".join(statement(depth, jumps, calls) for _ in range(chance.randint(1, 3)))

    def statement(depth, jumps, calls):
        kind, k = chance.randrange(11 if depth else 5), f"k{next(names)}"
        limit = chance.choice(["2u", "n", "id % 3u"])
        looping = [*jumps, "break", "continue"]
        return [
            lambda: f"sum = sum * 3u + {chance.randint(1, 9)}u;",
            lambda: "WAIT",
            lambda: f"uint {k} = sum + id; WAIT sum ^= {k} >> 1u;",
            lambda: f"if ({test()}) {{ sum++; {chance.choice(jumps)}; }}",
            lambda: f"sum += {test()} ? {chance.choice(calls)} : 1u;",
            lambda: f"if ({test()}) {{ {block(depth - 1, jumps, calls)} }}",
            lambda: (
                f"if ({test()}) {{ {block(depth - 1, jumps, calls)} }} "
                f"else {{ {block(depth - 1, jumps, calls)} }}"
            ),
            lambda: (
                f"for (uint {k} = 0u; {k} < {limit}; {k}++) "
                f"{{ sum += {k}; {block(depth - 1, looping, calls)} }}"
            ),
            lambda: (
                f"uint {k} = {limit} + 1u; "
                f"do {{ {k}--; {block(depth - 1, looping, calls)} }} while ({k} > 0u);"
            ),
            lambda: (
                f"uint {k} = 4u; while ({k} > 0u) {{ {k} >>= 1u; {block(depth - 1, looping, calls)} }}"
            ),
            lambda: (
                f"switch (sum % 3u) {{ case 0u: {{ {block(depth - 1, [*jumps, 'break'], calls)} }} "
                f"case 1u: {{ {block(depth - 1, jumps, calls)} break; }} default: sum++; }}"
            ),
        ][kind]()

    return f"""layout(local_size_x = 16) in;
    buffer Sums {{ uint sums[]; }};
    uniform uint n = 2u;
    uint inner(inout uint sum, uint id) {{ {block(1, ["return sum"], ["2u"])} return 7u; }}
    void outer(inout uint sum, uint id) {{ {block(3, ["return"], ["inner(sum, id)"])} }}
    void main() {{
        uint id = gl_GlobalInvocationID.x, sum = id;
        {block(1, ["sums[id] = sum; return"], ["inner(sum, id + 1u)"])}
        outer(sum, id);
        sums[id] = sum;
    }}"""
