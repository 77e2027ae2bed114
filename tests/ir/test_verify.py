from dataclasses import replace

import pytest

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import map_expressions, map_functions, with_body
from shadergen.ir.types import INT, VEC2
from shadergen.ir.verify import MalformedError, verify
from tests.helpers.transforms import program_of

SOURCE = """const float K = 2.0;
float half_(float x) { return x / K; }
float f(float x) { float y = half_(x); return max(y, 1.0); }"""


def in_body(change):
    return lambda module: map_functions(
        module, lambda f: with_body(f, change(f.body)) if f.callee.name == "f" else f
    )


def on(class_, change):
    return lambda module: map_expressions(module, change, class_)


def without(name):
    def drop(module):
        kept = (
            d
            for d in module.declarations
            if getattr(getattr(d, "callee", None) or getattr(d, "variable", None), "name", "")
            != name
        )
        return replace(module, declarations=tuple(kept), roots=module.roots[1:2])

    return drop


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (in_body(lambda body: body[::-1]), "'y' is not in scope"),
        (in_body(lambda body: (body[0], *body)), "'y' is declared twice"),
        (in_body(lambda body: (tree.Scope(body[:1]), body[1])), "'y' is not in scope"),
        (in_body(lambda body: (tree.Jump("break"), *body)), "'break' has nothing to leave"),
        (in_body(lambda body: (body[0], tree.Jump("return"))), "it returns void"),
        (in_body(lambda body: (tree.If(nodes.zero(INT), body),)), "a condition is no bool"),
        (
            on(tree.Binary, lambda e: replace(e, type=VEC2)),
            "Binary of (float, float) cannot be vec2",
        ),
        (on(tree.Literal, lambda e: nodes.zero(INT)), "is given int"),
        (on(tree.Builtin, lambda e: replace(e, name="cross")), "Builtin of (float, float)"),
        (on(tree.Call, lambda e: replace(e, operands=())), "Call of ()"),
        (on(tree.Binary, lambda e: nodes.assign(*e.operands[::-1]).value), "it writes a constant"),
        (without("half_"), "'half_' is called but not defined"),
        (without("K"), "'K' is not in scope"),
    ],
)
def test_damage_is_found(damage, fault):
    module = program_of(SOURCE).module
    verify(module, "at first")
    with pytest.raises(MalformedError) as raised:
        verify(damage(module), "then")
    assert fault in str(raised.value)
