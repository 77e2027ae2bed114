"""A constant reaches its use by many routes, and each compiler folds only some of them."""

import itertools

import pytest

from tests.helpers.targets import TARGETS, Trial, faults_by_name

# Zero has a form of its own in WGSL and SPIR-V.
VALUES = ("vec3(0.25, 0.5, 0.75)", "vec3(0.5)", "vec3(0.0)", "vec3(vec2(0.0), 0.5)")
DECLARATIONS = """struct Box { vec3 v; };
const vec3 V = VALUE, ALIAS = V;
const Box BOX = Box(VALUE), BOX_OF_V = Box(V);
const vec3 LIST[2] = vec3[2](VALUE, VALUE), LIST_OF_V[2] = vec3[2](V, V);
const mat3 M = mat3(VALUE, VALUE, VALUE);
vec3 unwritten = VALUE;
"""
ORIGINS = (
    "VALUE",
    *"V ALIAS +V -(-V) V.xyz V.zyx.zyx V*1.0 vec3(V) (true?V:ALIAS) unwritten BOX.v BOX_OF_V.v Box(VALUE).v".split(),
    *"LIST[1] LIST_OF_V[1] vec3[2](VALUE,VALUE)[1] M[1] mat3(VALUE,VALUE,VALUE)[1]".split(),
)
# Each sets up a name, and gives the vector's expression.
ROUTES = (
    ("", "(ORIGIN)"),
    ("vec3 a = ORIGIN;", "a"),
    ("const vec3 k = ORIGIN; vec3 a = k, b = a;", "b"),
    ("vec3 a = vec3(ORIGIN).xyz; vec2 b = a.xy;", "vec3(b, a.z)"),
    ("Box box = Box(ORIGIN);", "box.v"),
    ("vec3 list[2] = vec3[2](ORIGIN, ORIGIN);", "list[1]"),
)
USES = (
    "vec4(X, 1.0)",
    "vec4(1.0, X).wzyx",
    "vec4(vec4(X, 1.0)[3], vec4(X, 1.0).y, X.zx)",
    "vec4(X, 0.5) * vec4(0.25, 0.5, 0.75, 1.0)",
)


def program(value, origin):
    cases = []
    for (set_up, vector), use in itertools.product(ROUTES, USES):
        # GLSL takes no variable as a constant's value.
        set_up = set_up.replace("const ", "") if origin == "unwritten" else set_up
        cases.append(
            f"if (int(p.x) == {len(cases)}) {{ {set_up} c = {use.replace('X', vector)}; }}"
        )
    body = "\n".join(cases).replace("ORIGIN", origin)
    source = f"{DECLARATIONS}void mainImage(out vec4 c, vec2 p) {{ c = vec4(0.0);\n{body}\n}}"
    return Trial(source.replace("VALUE", value), size=(len(cases), 1))


@pytest.mark.parametrize("value", VALUES)
def test_every_route_keeps_the_value(value):
    trials = {origin: program(value, origin) for origin in ORIGINS}
    faults = faults_by_name(trials, (*TARGETS, "hlsl", "spirv"))
    assert {origin: found for origin, found in faults.items() if found} == {}


# The type, a value, and how to read a colour from X.
AGGREGATES = (
    ("vec2[2]", "vec2[2](vec2(0.25, 0.5), vec2(0.75, 1.0))", "vec4(X[0], X[1])"),
    ("float[2]", "float[2](0.0, 0.0)", "vec4(X[0], X[1], 0.5, 1.0)"),
    ("Box", "Box(vec3(0.25, 0.5, 0.75))", "vec4(X.v, 1.0)"),
    ("Box[1]", "Box[1](Box(vec3(0.25, 0.5, 0.75)))", "vec4(X[0].v, 1.0)"),
    ("mat2", "mat2(0.25, 0.5, 0.75, 1.0)", "vec4(X[0], X[1])"),
)
# What stands before the entry point, and what inside it. Each leaves a copy in `a`.
COPIES = (
    ("const TYPE a = ORIGIN;", ""),
    ("TYPE a = ORIGIN;", ""),
    ("TYPE a = ORIGIN;", "if (p.x < 0.0) a = K;"),
    ("", "const TYPE a = ORIGIN;"),
    ("", "const TYPE b = ORIGIN, a = b;"),
    ("", "TYPE a = ORIGIN;"),
    ("", "TYPE a; a = ORIGIN;"),
    ("", "TYPE b = K, a; a = Holder(b).held; b = ORIGIN;"),
    ("", "Holder g = Holder(ORIGIN); TYPE a = (p.x > 0.0 ? g : H).held;"),
    ("", "TYPE b = ORIGIN; Holder g = Holder(Holder[1](Holder(b))[0].held); TYPE a = g.held;"),
    ("const Holder h = Holder(ORIGIN);", "TYPE a = h.held;"),
    ("", "const Holder h = Holder(ORIGIN); TYPE a = h.held;"),
    ("TYPE get() { return ORIGIN; }", "TYPE a = get();"),
    ("TYPE same(TYPE x) { return x; }", "TYPE a = same(ORIGIN);"),
)


@pytest.mark.parametrize(("type_", "value", "colour"), AGGREGATES, ids=[a[0] for a in AGGREGATES])
def test_every_copy_of_an_aggregate_keeps_the_value(type_, value, colour):
    trials = {}
    for origin, (before, inside) in itertools.product(("K", "H.held", "Holder(K).held"), COPIES):
        source = f"""struct Box {{ vec3 v; }}; struct Holder {{ TYPE held; }};
            const TYPE K = {value}; const Holder H = Holder({value}); {before}
            void mainImage(out vec4 c, vec2 p) {{ {inside} c = {colour.replace("X", "a")}; }}"""
        source = source.replace("TYPE", type_).replace("ORIGIN", origin)
        trials[origin, before, inside] = Trial(source, size=(1, 1))
    assert {name: found for name, found in faults_by_name(trials).items() if found} == {}
