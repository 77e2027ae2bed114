"""Uniforms of every type reach the shader whole, from their defaults and from settings."""

import random

import numpy as np
import pytest

import shadergen
from shadergen.ir.types import NAMED
from tests.helpers.sources import shadertoy
from tests.helpers.targets import Trial, faults_by_name

TYPES = [t for t in dict.fromkeys(NAMED.values()) if t.scalar]


def scalars(text, type_):
    if type_.kind == "scalar":
        return [text]
    return [s for n in range(type_.length) for s in scalars(f"{text}[{n}]", type_.element)]


def every_type(length, use_defaults):
    """Pixel n shows the nth scalar of all the uniforms."""
    chance = random.Random(length)
    declarations, reads, values, parameters = [], [], [], {}
    for number, type_ in enumerate(TYPES):
        low, high = {"bool": (0, 1), "uint": (0, 8)}.get(type_.scalar, (-8, 8))
        items = [[chance.randint(low, high) for _ in range(type_.size)] for _ in range(length or 1)]
        made = ", ".join(f"{type_}({', '.join(map(str, item))})" for item in items)
        name, size = f"u{number}", f"[{length}]" if length else ""
        default = f" = {type_}{size}({made})" if use_defaults else ""
        declarations.append(f"uniform {type_} {name}{size}{default};")
        for n in range(len(items)):
            reads += scalars(f"{name}[{n} * int(iResolution.z)]" if length else name, type_)
        values += [value for item in items for value in item]
        parameters[name] = items
    body = "\n".join(f"if (int(p.x) == {n}) c.r = float({read});" for n, read in enumerate(reads))
    source = shadertoy(f"c = vec4(0.0);\n{body}\nc = c / 16.0 + 0.5;", "\n".join(declarations))
    expected = np.full((1, len(values), 4), 0.5)
    expected[0, :, 0] += np.array(values) / 16
    return Trial(source, expected, (len(values), 1), parameters={} if use_defaults else parameters)


TRIALS = {
    "set": every_type(0, use_defaults=False),
    "defaults": every_type(0, use_defaults=True),
    "arrays set": every_type(2, use_defaults=False),
    "array defaults": every_type(2, use_defaults=True),
    "structs": Trial(
        shadertoy(
            "Lamp lamp = scene.lamps[int(iResolution.z)]; c = vec4(lamp.at, total(scene.lamps[0].w), scene.on);",
            """struct Lamp { vec2 at; float w[2]; }; struct Scene { bool on; Lamp lamps[2]; };
            uniform Scene scene; float total(float w[2]) { return w[0] + w[1]; }""",
        ),
        (0.25, 0.5, 0.75, 1),
        (2, 2),
        parameters={
            "scene.on": "true",
            "scene.lamps[1].at": "0.25,0.5",
            "scene.lamps[0].w": "0.5,0.25",
        },
    ),
    "blocks": Trial(
        shadertoy(
            "c = vec4(level, lighting.tint);",
            "layout(std140) uniform A { float level; }; uniform B { highp vec3 tint; } lighting;",
        ),
        (0.5, 0.2, 0.4, 0.6),
        (2, 2),
        parameters={"level": 0.5, "lighting.tint": "#336699"},
    ),
    "reserved names": Trial(
        shadertoy(
            "c = vec4(target, TIME, params, buffer);", "uniform float target, TIME, params, buffer;"
        ),
        (0.2, 0.4, 0.6, 0.8),
        (2, 2),
        parameters={"target": 0.2, "TIME": 0.4, "params": 0.6, "buffer": 0.8},
    ),
    "large integers": Trial(
        shadertoy(
            "c = vec4(u == 0xfffffff1u, i == -2147483647, v == uvec2(0x80000001u, 5u), a[1] == 0xfffffff3u);",
            "uniform uint u, a[2]; uniform int i; uniform uvec2 v;",
        ),
        1,
        (2, 2),
        parameters={"u": "0xfffffff1", "i": -2147483647, "v": (0x80000001, 5), "a": "0,4294967283"},
    ),
}


@pytest.fixture(scope="module")
def faults():
    return faults_by_name(TRIALS)


@pytest.mark.parametrize("name", TRIALS)
def test_arrives(faults, name):
    assert faults[name] == {}


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("x", "abc", "takes a number"),
        ("x", "nan", "takes a number"),
        ("x", "1e99", "takes a number"),
        ("n", "1.5", "whole number"),
        ("u", "-1", "from 0"),
        ("v", "1,2", "3 comma-separated"),
        ("v", "#12345", "colour"),
        ("y", "1", "unknown parameter 'y'"),
        ("iTime", "1", "follows --size and --time"),
    ],
)
def test_a_bad_setting_is_named(write, name, value, complaint):
    uniforms = "uniform float x; uniform int n; uniform uint u; uniform vec3 v;"
    source = write("s.glsl", shadertoy("c = vec4(iTime);", uniforms))
    with pytest.raises(shadergen.UsageError, match=complaint):
        shadergen.generate(source, "wgsl", parameters={name: value})
