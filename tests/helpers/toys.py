"""Sources with passes, and what NumPy makes of them."""

import json

import numpy as np

LIFE = """uniform sampler2D board; // @pass(life.glsl)
uniform sampler2D start;
uniform int born = 3;
void mainImage(out vec4 c, vec2 p) {
    int around = 0;
    for (int n = 0; n < 9; n++) around += int(texture(board, (p + vec2(n % 3 - 1, n / 3 - 1)) / iResolution.xy).r + 0.5);
    int own = int(texelFetch(board, ivec2(p), 0).r);
    c = vec4(around - own == born || (own == 1 && around - own == 2));
    if (iFrame == 0) c = texelFetch(start, ivec2(p), 0).rrrr;
}
"""
SHOW = """uniform sampler2D state; // @pass(life.glsl)
vec4 effect(Inputs i) { return vec4(texture(state, i.uv).rrr, 1.0); }
"""
# Counts in numbers that only 32 bits hold, with every sign, and reads an earlier and a later pass.
LEDGER = {
    "sums.glsl": """uniform sampler2D own; // @pass(sums.glsl) @filter(nearest) @wrap(clamp)
        uniform sampler2D later; // @pass(halves.glsl)
        uniform float gain = 3.0;
        vec4 effect(Inputs i) {
            vec4 before = texture(own, i.uv);
            if (i.fragCoord.x < 1.0 && iFrame > 0) discard;
            return vec4(before.x + 1001.0 * gain, before.y - i.fragCoord.y * dFdy(i.fragCoord.y), texture(later, i.uv).x, before.a + float(iFrame));
        }""",
    "halves.glsl": """// @format rgba16f
        uniform sampler2D earlier; // @pass(sums.glsl)
        void main() { gl_FragColor = vec4(-float(iFrame % 16), texelFetch(earlier, ivec2(gl_FragCoord.xy), 0).a - float(iFrame * (iFrame + 1) / 2), iTime * 60.0 - float(iFrame), -2.5); }""",
    "ledger.glsl": """uniform sampler2D iChannel0; // @pass(sums.glsl)
        uniform sampler2D iChannel1; // @pass(halves.glsl) @wrap(mirror)
        uniform float gain = 3.0;
        void mainImage(out vec4 c, vec2 p) {
            p = floor(p) + 0.5;
            vec4 sums = texelFetch(iChannel0, ivec2(p), 0), halves = texture(iChannel1, -p / iResolution.xy);
            float n = float(iFrame);
            bool areSums = sums == vec4(1001.0 * gain * (n + 1.0), -p.y * (n + 1.0), -float((iFrame - 1) % 16), n * (n + 1.0) / 2.0);
            bool areHalves = distance(halves, vec4(-float(iFrame % 16), 0.0, 0.0, -2.5)) < 0.05;
            float between = texture(iChannel0, vec2(0.5, 2.25 / iResolution.y)).y / (n + 1.0);
            bool areSizes = iChannelResolution[1] == iResolution && textureSize(iChannel0, 0) == ivec2(iResolution);
            c.rgb = p.x < 1.0 ? vec3(sums == vec4(0.0)) : vec3(areSums, areHalves, areSizes && abs(between + 2.25) < 0.01);
        }""",
}
# Shows the keyboard's three rows for the key A, and then counts the presses and the clicks.
COUNTER = """uniform sampler2D own; // @pass(counter.glsl)
uniform sampler2D keys; // @keyboard
void mainImage(out vec4 c, vec2 p) {
    vec4 before = texelFetch(own, ivec2(0), 0);
    float held = texelFetch(keys, ivec2(65, 0), 0).r, toggled = texelFetch(keys, ivec2(65, 2), 0).r;
    c = vec4(0.5 * held + 0.25 * toggled, before.g + 0.2 * texelFetch(keys, ivec2(65, 1), 0).r, before.b + 0.2 * float(iMouse.w > 0.0), 1.0);
}
"""
# Each picture checks what it reads, and is white if all is right.
CHECKED = {
    "globe.glsl": """// @size 32
        uniform samplerCube own; // @pass(globe.glsl) @filter(nearest)
        void mainCubemap(out vec4 c, vec2 p, vec3 origin, vec3 way) {
            c = vec4(way - origin, texture(own, way).a + step(0.0, way.x) * float(iResolution.xy == vec2(32.0)));
        }""",
    "panorama.glsl": """uniform samplerCube sharp; // @pass(globe.glsl) @filter(linear)
        uniform samplerCube soft; // @pass(globe.glsl) @filter(mipmap)
        void mainImage(out vec4 c, vec2 p) {
            vec2 turn = 3.14159265 * (p / iResolution.xy - 0.5) * vec2(2.0, 1.0);
            vec3 way = vec3(cos(turn.y) * vec2(sin(turn.x), cos(turn.x)), sin(turn.y)).xzy;
            vec4 seen = texture(sharp, 3.0 * way);
            bool isCounted = abs(way.x) < 0.1 || abs(seen.a - step(0.0, way.x) * float(iFrame + 1)) < 0.05;
            bool isBlurred = distance(textureLod(soft, vec3(0, -1, 0), 9.0).xyz, vec3(0.0, -0.793, 0.0)) < 0.01
                && distance(textureLod(soft, way, 1.5).xyz, way) < 0.06 && textureSize(soft, 2) == ivec2(8);
            c.rgb = vec3(distance(seen.xyz, way) < 0.01, isCounted, isBlurred);
        }""",
    "slope.glsl": "uniform float rise = 900.0; vec4 effect(Inputs i) { return vec4(i.uv.x * rise, -i.uv.y, mod(floor(i.fragCoord.x), 2.0), i.time); }",
    "levels.glsl": """uniform sampler2D t; // @pass(slope.glsl) @filter(mipmap) @wrap(clamp)
        void mainImage(out vec4 c, vec2 p) {
            vec2 uv = p / iResolution.xy;
            bool isMean = distance(textureLod(t, uv, 9.0), vec4(450.0, -0.5, 0.5, iTime)) < 0.02;
            bool isHalved = texelFetch(t, ivec2(p) / 2, 1).z == 0.5 && textureSize(t, 1) == ivec2(iResolution) / 2;
            bool isChosen = abs(texture(t, 4.0 * uv).z - 0.5) < 0.01 && abs(texture(t, uv).z - mod(floor(p.x), 2.0)) < 0.05;
            c.rgb = vec3(isMean, isHalved, isChosen);
        }""",
}


def write_toys(folder):
    for name, text in {
        "life.glsl": LIFE,
        "show.glsl": SHOW,
        "counter.glsl": COUNTER,
        **LEDGER,
        **CHECKED,
    }.items():
        (folder / name).write_text(text)
    np.save(folder / "start.npy", first_board((64, 64)))


def first_board(size):
    return (np.random.default_rng(3).random((64, 64)) < 0.35).astype("f4")[: size[1], : size[0]]


def life(size, frames, born=3):
    """As a picture, with its top row first."""
    board = first_board(size).astype(int)
    for _ in range(frames):
        around = sum(np.roll(board, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)) - board
        board = ((around == born) | ((board == 1) & (around == 2))).astype(int)
    assert board.any()
    return board[::-1]


def channel(number, kind, source, **sampler):
    sampler = {"filter": "linear", "wrap": "clamp", "vflip": "true", "srgb": "false", **sampler}
    is_buffer = kind == "buffer"
    path = f"/media/previz/buffer0{'ABCD'.index(source)}.png" if is_buffer else source
    return {"channel": number, "type": kind, "id": source, "filepath": path, "sampler": sampler}


def toy(info=(), **tabs):
    """As the site exports it. A tab is its code, or its code and then its channels."""
    passes = []
    for name, tab in tabs.items():
        code, *inputs = [tab] if isinstance(tab, str) else tab
        kind = "buffer" if len(name) == 1 else name
        title = f"Buffer {name}" if len(name) == 1 else name.title()
        passes.append(
            {
                "name": title,
                "type": kind,
                "code": code,
                "inputs": inputs,
                "outputs": [{"id": name, "channel": 0}],
            }
        )
    return {
        "ver": "0.1",
        "info": {"id": "abc123", "name": "A toy", "username": "ada", **dict(info)},
        "renderpass": passes,
    }


def as_the_api_has_it(shader):
    text = json.dumps(shader).replace('"filepath"', '"src"').replace('"Buffer ', '"Buf ')
    for number, letter in enumerate("ABCD", 257):
        text = text.replace(f'"id": "{letter}"', f'"id": {number}')
    changed = json.loads(text)
    for given in (each for tab in changed["renderpass"] for each in tab["inputs"]):
        given["ctype"] = given.pop("type")
    return {"Shader": changed}
