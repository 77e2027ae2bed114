"""Programs and kernels to drop into the web's engines, and the settings that they are dropped with."""

import numpy as np

# As for a ShaderMaterial: it declares neither its usual attributes nor its matrices.
WOBBLE = (
    """// A `header` with ${braces} and </script>.
    attribute vec3 aColor;
    uniform float time;
    uniform float amount; // @range(0, 1)
    varying vec3 vNormal, vTint, vEye;
    varying vec2 vUv;
    void main() {
        vec4 point = vec4(position + amount * normal * sin(time + 3.0 * position.y), 1.0);
        vTint = aColor;
    #ifdef USE_INSTANCING
        point = instanceMatrix * point;
    #endif
    #ifdef USE_INSTANCING_COLOR
        vTint *= instanceColor;
    #endif
    #ifdef USE_SKINNING
        point.x += 1.0;
    #endif
        vNormal = normalMatrix * normal;
        vUv = uv;
        vEye = isOrthographic ? vec3(0.0) : cameraPosition - (modelMatrix * point).xyz;
        gl_Position = projectionMatrix * modelViewMatrix * point;
    }""",
    """varying vec3 vNormal, vTint, vEye;
    varying vec2 vUv;
    void main() {
        vec3 color = 0.3 + 0.2 * vNormal + 0.03 * vEye + vec3(0.1 * vUv.y, 0.001 * gl_FragCoord.xy);
        gl_FragColor = linearToOutputTexel(vec4(color * vTint, 1.0));
    }""",
)
# Its own names for everything, and three.js's names for other things.
NAMES = (
    """#version 300 es
    in vec4 a_pos;
    in vec3 inNormal;
    in vec2 st;
    uniform mat4 u_mvp, normalMatrix;
    uniform vec3 color = vec3(0.1), eye;
    out vec2 uv;
    out vec3 normal;
    flat out float corner;
    void main() {
        vec4 position = u_mvp * a_pos;
        uv = st.st;
        normal = (normalMatrix * vec4(inNormal, 0.0)).xyz + color + 0.1 * eye;
        corner = float(gl_VertexID % 4);
        gl_Position = position;
    }""",
    """#version 300 es
    precision highp float;
    uniform vec2 resolution;
    in vec2 uv;
    in vec3 normal;
    flat in float corner;
    out vec4 result;
    void main() {
        if (gl_FrontFacing && uv.x < 0.5) discard;
        float height = gl_FragCoord.y / resolution.y;
        result = vec4(0.2 * corner + 0.1 * height, 0.4 + 0.2 * normal.xy, gl_FrontFacing ? 1.0 : 0.6);
    }""",
)
# More attributes than WebGPU has buffers, and no mesh.
CROWD = (
    """#version 300 es
    in vec2 spot;
    in mat4 instanceMatrix;
    in mat3 mixing;
    in ivec2 shift;
    in uint shade;
    in float level;
    flat out vec3 tint;
    void main() {
        tint = mixing * vec3(float(shade % 7u) / 7.0, level, 0.2 * float(gl_InstanceID));
        gl_Position = instanceMatrix * vec4(spot + 0.1 * vec2(shift), 0.0, 1.0);
    }""",
    """#version 300 es
    precision highp float;
    flat in vec3 tint;
    out vec3 result;
    void main() { result = tint; }""",
)
OUTPUTS = (
    """varying vec3 place;
    void main() { place = position; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }""",
    """precision highp float;
    in vec3 place;
    layout(location = 0) out vec4 albedo;
    layout(location = 1) out ivec4 cell;
    void main() { albedo = vec4(0.5 + 0.5 * place, 1.0); cell = ivec4(sign(place.y + 0.2), -7, 1 << 30, 1); }""",
)
SAMPLERS = """uniform highp sampler2DArray layers; // @filter(mipmap)
uniform highp isampler2D signed2;
uniform highp usampler3D unsigned3;
uniform highp isampler2DArray signedLayers;
uniform highp sampler2DShadow shadow;
uniform highp samplerCubeShadow shadowCube;
uniform highp sampler2DArrayShadow shadowLayers;
vec3 sampled(vec2 p) {
    vec2 uv = (floor(4.0 * p) + 0.5) / 4.0;
    vec3 ray = vec3(p.x < 0.5 ? 1.0 : -1.0, uv - 0.5);
    ray = p.y < 0.5 ? ray : ray.yxz;
    vec3 sum = 0.2 * textureLod(layers, vec3(uv, 2.0), 0.0).rgb + 0.2 * textureLod(layers, vec3(0.25, 0.75, 1.0), 1.0).rgb;
    sum.r += 0.02 * float(texture(signed2, uv).g + texture(signedLayers, vec3(uv, 1.0)).b) + 0.3;
    sum.g += 0.02 * float(texture(unsigned3, uv.xyx).r % 16u);
    return sum + vec3(0.0, 0.0, 0.1) * (texture(shadow, vec3(uv, 0.5)) + 2.0 * texture(shadowCube, vec4(ray, 0.5))
        + 3.0 * texture(shadowLayers, vec4(uv, 1.0, 0.5)));
}
"""
TEXTURED = (
    "varying vec2 at; void main() { at = uv; gl_Position = vec4(position, 1.0); }",
    SAMPLERS + "varying vec2 at; void main() { gl_FragColor = vec4(sampled(at), 1.0); }",
)
PAIRS = {
    "wöbble": WOBBLE,
    "names": NAMES,
    "crowd": CROWD,
    "outputs": OUTPUTS,
    "textured": TEXTURED,
}
SINGLES = {
    "picture": SAMPLERS + "vec4 effect(Inputs i) { return vec4(sampled(i.uv), 1.0); }",
    "deep": """#version 300 es
        precision highp float;
        out vec4 color;
        void main() { color = vec4(gl_FragCoord.xy / 100.0, 0.5, 1.0); gl_FragDepth = 0.5; }""",
    "whole": "#version 300 es\nout uvec4 id; void main() { id = uvec4(7); }",
}
KERNELS = {
    "flock": """layout(local_size_x = 4) in;
        struct Bird { vec3 at; int age; vec2 wings[2]; };
        layout(std430) buffer Flock { uint moves; mat3 turn; Bird birds[]; };
        layout(std430) readonly buffer Winds { vec3 winds[]; };
        layout(std140) buffer Sums { float sums[3]; };
        uniform float step = 0.5;
        uniform sampler2D gusts; // @filter(nearest)
        void main() {
            uint i = gl_GlobalInvocationID.x;
            if (i >= uint(birds.length())) return;
            birds[i].at += step * turn * winds[i] + iTime * texelFetch(gusts, ivec2(i % 2u, 0), 0).rgb;
            birds[i].age -= int(gl_NumWorkGroups.x);
            birds[i].wings[1] += birds[i].wings[0];
            if (i < 3u) sums[i] += winds[i].y;
            atomicAdd(moves, 1u);
        }""",
    "paint": """layout(local_size_x = 5, local_size_y = 3) in;
        layout(rgba8) uniform readonly image2D photo;
        layout(rgba16f) uniform writeonly image3D volume;
        layout(rgba32i) uniform writeonly iimage2DArray layers;
        layout(r32f) uniform image2D heat;
        layout(r32ui) uniform uimage2D counts;
        void main() {
            ivec3 at = ivec3(gl_GlobalInvocationID);
            vec4 color = imageLoad(photo, at.xy);
            imageStore(volume, at, floor(8.0 * color) - float(at.z));
            imageStore(layers, at, ivec4(at, -imageSize(counts).y));
            if (at.z == 0) imageStore(heat, at.xy, imageLoad(heat, at.xy) + color.g);
            imageAtomicAdd(counts, at.yx / 2, 1u);
        }""",
    "bare": """layout(local_size_x = 1) in;
        buffer Count { uint count; };
        void main() { atomicAdd(count, 3u); }""",
    "fade": """layout(local_size_x = 5, local_size_y = 3) in;
        layout(rgba32f) uniform image2D trail;
        void main() {
            ivec2 at = ivec2(gl_GlobalInvocationID);
            imageStore(trail, at, 0.5 * imageLoad(trail, at).gbar);
        }""",
}

_random = np.random.default_rng(1)
TEXTURES = {
    "layers": _random.integers(0, 256, (3, 4, 4, 4), "u1"),
    "signed2": _random.integers(-7, 8, (4, 4, 4), "i4"),
    "unsigned3": _random.integers(2**31, 2**32, (4, 4, 4, 4), "u4"),
    "signedLayers": _random.integers(-7, 8, (2, 4, 4, 4), "i4"),
    "shadow": _random.random((4, 4, 1), "f4"),
    "shadowCube": np.broadcast_to(np.reshape([0.2, 0.7] * 3, (6, 1, 1, 1)), (6, 8, 8, 1)).astype(
        "f4"
    ),
    "shadowLayers": _random.random((2, 4, 4, 1), "f4"),
}
_placements = np.tile(np.diag([0.5, 0.5, 1, 1]), (3, 1, 1))
_placements[:, 3, :3] = [[-0.3, 0.2, 0.5], [0, 0, -0.5], [0.25, -0.2, 0]]
CROWDED = {
    "spot": np.array([[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]], "f4"),
    "instanceMatrix": _placements,
    "mixing": np.array([[0.8, 0.1, 0], [0, 0.9, 0.1], [0.2, 0, 0.9]]),
    "shift": np.array([[0, -1], [1, 0], [-2, 2]]),
    "shade": np.arange(2**32 - 6, 2**32, dtype="u4"),
    "level": np.linspace(0.1, 0.9, 6),
}
# For each folder of an engine: the sources, and the settings that both `drop` and `render` take.
DROPS = {
    "ball": (["wöbble.vert"], {"parameters": {"amount": 0.2, "aColor": [1, 0.8, 0.9]}}),
    "box": (["names.vert", "outputs.vert"], {"mesh": "cube"}),
    "crowd": (["crowd.vert"], {"parameters": CROWDED, "instances": 3}),
    "flat": (["textured.vert", "picture.glsl"], {"parameters": TEXTURES}),
    "cover": (["deep.glsl", "whole.glsl"], {}),
}


def write_programs(folder):
    for name, texts in PAIRS.items():
        for suffix, text in zip(("vert", "frag"), texts, strict=True):
            (folder / f"{name}.{suffix}").write_text(text, encoding="utf-8")
    for name, text in SINGLES.items():
        (folder / f"{name}.glsl").write_text(text)
    for name, text in KERNELS.items():
        (folder / f"{name}.comp").write_text(text)


def share_off(actual, wanted, limit=2 / 255):
    """Two rasterisers may put the pixels along an edge on different sides of it."""
    assert actual.shape == wanted.shape and wanted[..., :3].std(axis=(0, 1)).max() > 0.05
    return (np.abs(actual - wanted) > limit).any(axis=-1).mean()
