"""Ground truth for programs and kernels: run the untranslated source in OpenGL.

What a source declares, and where each member of a block lies, is asked of the driver, so nothing
here shares code with the compiler. moderngl makes the context. It cannot ask those questions, so
the rest is plain OpenGL. Call these functions in a worker, since the driver may crash.
"""

import ctypes
import operator
import re
from functools import cache
from typing import NamedTuple

import numpy as np

from shadergen import RunError
from tests.helpers.reference import context

VERTEX, FRAGMENT, COMPUTE = 0x8B31, 0x8B30, 0x91B9
UNIFORM, UNIFORM_BLOCK, INPUT, OUTPUT, BUFFER_VARIABLE, STORAGE_BLOCK = range(0x92E1, 0x92E7)
TYPE, COUNT, OFFSET, BLOCK, ARRAY_STRIDE, MATRIX_STRIDE, IS_ROW_MAJOR = range(0x92FA, 0x9301)
DATA_SIZE, OUTER_COUNT, OUTER_STRIDE, LOCATION = 0x9303, 0x930C, 0x930D, 0x930E
ARRAY_BUFFER, UNIFORM_BUFFER, STORAGE_BUFFER, FRAMEBUFFER = 0x8892, 0x8A11, 0x90D2, 0x8D40
COLOR_ATTACHMENT, DEPTH_ATTACHMENT, DEPTH_32F, DEPTH, LEQUAL = 0x8CE0, 0x8D00, 0x8CAC, 0x1902, 0x203
COUNTERS, COUNTER_BUFFERS, COUNTER_BUFFER, BINDING = "atomic counters", 0x92C0, 0x9301, 0x9302
DTYPES = {"float": "f4", "int": "i4", "uint": "u4", "bool": "u4"}
SCALARS = {"i1": 0x1400, "u1": 0x1401, "i2": 0x1402, "u2": 0x1403, "i4": 0x1404, "u4": 0x1405}
SCALARS |= {"f4": 0x1406, "f2": 0x140B}
SHAPES = {"2D": 0x0DE1, "3D": 0x806F, "Cube": 0x8513, "2DArray": 0x8C1A, "1D": 0x0DE0}
# Each run of names has successive codes.
_TYPES = {
    0x1404: "int uint float",
    0x8B50: """vec2 vec3 vec4 ivec2 ivec3 ivec4 bool bvec2 bvec3 bvec4 mat2x2 mat3x3 mat4x4 sampler1D
        sampler2D sampler3D samplerCube sampler1DShadow sampler2DShadow - - mat2x3 mat2x4 mat3x2
        mat3x4 mat4x2 mat4x3""",
    0x8DC1: """sampler2DArray - - sampler2DArrayShadow samplerCubeShadow uvec2 uvec3 uvec4 - isampler2D
        isampler3D isamplerCube - - isampler2DArray - - usampler2D usampler3D usamplerCube - -
        usampler2DArray""",
    0x92DB: "atomic_uint",
    0x904C: " ".join(f"{p}image{s}" for p in ("", "i", "u") for s in "1D 2D 3D - Cube - - 2DArray - - -".split()),
}  # fmt: skip
_FORMATS = {
    0x822B: "rg8 rg16 r16f r32f rg16f rg32f r8i r8ui r16i r16ui r32i r32ui rg8i rg8ui rg16i rg16ui rg32i rg32ui",
    0x8F94: "r8_snorm rg8_snorm - rgba8_snorm r16_snorm rg16_snorm - rgba16_snorm",
    **{0x8229: "r8 r16", 0x8058: "rgba8 - - rgba16", 0x8814: "rgba32f", 0x881A: "rgba16f"},
    **{0x8D70 + 6 * n: f"rgba{end}" for n, end in enumerate("32ui 16ui 8ui 32i 16i 8i".split())},
}


def _numbered(runs):
    return {first + n: name for first, run in runs.items() for n, name in enumerate(run.split())}


TYPE_NAMES = _numbered(_TYPES)
FORMATS = {name: code for code, name in _numbered(_FORMATS).items()}


class Variable(NamedTuple):
    """An attribute, an output, a uniform or a member of a block, as the driver describes it."""

    name: str
    type: str
    # The lengths of the arrays that it is in. 0 stands for as many as the buffer holds.
    counts: tuple = ()
    location: int = -1
    block: str = ""
    offset: int = 0
    strides: tuple = ()

    @property
    def scalar(self):
        prefixes = {"i": "int", "u": "uint", "b": "bool"}
        return "float" if self.type.startswith("image") else prefixes.get(self.type[0], "float")

    @property
    def texture_shape(self):
        found = re.fullmatch(r"[iu]?(?:sampler|image)(.*?)(Shadow)?", self.type)
        return found and found[1]

    @property
    def shape(self):
        return (*self.counts, *map(int, re.findall(r"\d", self.type)))

    def within(self, data):
        """This member's scalars, as a view of its block's bytes."""
        shape = self.shape
        if shape and not shape[0]:
            extent = 4 + sum((n - 1) * s for n, s in zip(shape[1:], self.strides[1:], strict=True))
            shape = ((len(data) - self.offset - extent) // self.strides[0] + 1, *shape[1:])
        return np.ndarray(shape, DTYPES[self.scalar], data, self.offset, self.strides)


class Declarations(NamedTuple):
    attributes: list
    outputs: list
    uniforms: list
    counters: list
    # The members of each storage block.
    buffers: dict
    # The bytes that each block takes, with one element of an open array.
    sizes: dict
    workgroup: tuple


class _Functions:
    """`gl.Clear` is glClear. An array stands for a pointer to its data."""

    def __getattr__(self, name):
        find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
        find.restype = ctypes.c_void_p
        function = ctypes.CFUNCTYPE(ctypes.c_int)(find(f"gl{name}".encode()))

        def converted(value):
            if isinstance(value, np.ndarray):
                return ctypes.c_void_p(value.ctypes.data)
            return ctypes.c_long(value) if isinstance(value, int | np.integer) else value

        vars(self)[name] = lambda *arguments: function(*map(converted, arguments))
        return vars(self)[name]


gl = _Functions()


def _answer(function, *arguments, count=1):
    """Call a function whose last argument takes its integer results."""
    function(*arguments, found := np.zeros(count, "i4"))
    return found.tolist() if count > 1 else int(found[0])


def _text(function, *arguments):
    function(*arguments, 4096, None, found := ctypes.create_string_buffer(4096))
    return found.value.decode(errors="replace")


@cache
def link(*texts):
    """Link a vertex and a fragment shader, or a kernel."""
    context()
    program = gl.CreateProgram()
    for stage, text in zip((VERTEX, FRAGMENT) if texts[1:] else (COMPUTE,), texts, strict=True):
        # Mesa 22.3 moves loads of shared memory across a barrier, which GLSL 4.50 forbids.
        text = re.sub(r"\bbarrier\s*\(\s*\)", "(memoryBarrierShared(), barrier())", text)
        shader = gl.CreateShader(stage)
        gl.ShaderSource(shader, 1, (ctypes.c_char_p * 1)(text.encode()), None)
        gl.CompileShader(shader)
        if not _answer(gl.GetShaderiv, shader, 0x8B81):
            raise RunError(f"OpenGL refuses it: {_text(gl.GetShaderInfoLog, shader)}")
        gl.AttachShader(program, shader)
    gl.LinkProgram(program)
    if not _answer(gl.GetProgramiv, program, 0x8B82):
        raise RunError(f"OpenGL refuses it: {_text(gl.GetProgramInfoLog, program)}")
    return program


def _resources(program, interface):
    """Yield each resource's name, and a function that asks for one of its properties."""
    for index in range(_answer(gl.GetProgramInterfaceiv, program, interface, 0x92F5)):

        def ask(what, index=index):
            asked = np.array([what], "i4")
            return _answer(gl.GetProgramResourceiv, program, interface, index, 1, asked, 1, None)

        has_name = interface != COUNTER_BUFFERS
        yield has_name and _text(gl.GetProgramResourceName, program, interface, index), ask


def _variables(program, interface, blocks=None):
    for name, ask in _resources(program, interface):
        type_ = TYPE_NAMES.get(ask(TYPE), "-")
        if "-" in type_:
            raise RunError(f"the reference cannot feed the type of {name}")
        counts = (ask(COUNT),) if name.endswith("[0]") else ()
        variable = Variable(name.removesuffix("[0]"), type_, counts)
        if blocks and ask(BLOCK) >= 0:
            strides = (ask(ARRAY_STRIDE),) * len(counts)
            if interface == BUFFER_VARIABLE and "[" in variable.name and ask(OUTER_STRIDE):
                counts, strides = (ask(OUTER_COUNT), *counts), (ask(OUTER_STRIDE), *strides)
            if "mat" in type_:
                strides += (ask(MATRIX_STRIDE), 4)[:: -1 if ask(IS_ROW_MAJOR) else 1]
            strides += (4,) * ("vec" in type_)
            yield Variable(
                variable.name, type_, counts, -1, blocks[ask(BLOCK)], ask(OFFSET), strides
            )
        elif type_ == "atomic_uint":
            yield Variable(
                name, "uint", location=ask(COUNTER_BUFFER), block=COUNTERS, offset=ask(OFFSET)
            )
        elif counts and variable.texture_shape:
            for n in range(*counts):
                yield Variable(f"{variable.name}[{n}]", type_, location=ask(LOCATION) + n)
        elif (location := ask(LOCATION)) >= 0 or name in ("gl_FragColor", "gl_FragData[0]"):
            yield variable._replace(location=max(location, 0))


@cache
def declarations(*texts):
    program = link(*texts)
    uniform, storage = (
        {name: ask(DATA_SIZE) for name, ask in _resources(program, interface)}
        for interface in (UNIFORM_BLOCK, STORAGE_BLOCK)
    )
    members = list(_variables(program, BUFFER_VARIABLE, list(storage)))
    uniforms = list(_variables(program, UNIFORM, list(uniform)))
    # Each counter is given and returned as a buffer of its own.
    counters = [each for each in uniforms if each.block == COUNTERS]
    members += [Variable(each.name, "uint", block=each.name) for each in counters]
    storage |= {each.name: 4 for each in counters}
    return Declarations(
        list(_variables(program, INPUT)),
        list(_variables(program, OUTPUT)),
        [each for each in uniforms if each not in counters],
        counters,
        {block: [each for each in members if each.block == block] for block in storage},
        uniform | storage,
        () if texts[1:] else tuple(_answer(gl.GetProgramiv, program, 0x8267, count=3)),
    )


def image_format(image, text):
    """The qualifier that an image is declared with, or else the widest for its type."""
    name = image.name.partition("[")[0]
    found = re.search(rf"\b(r(?:g|gba)?\d+\w*)\b[^;]*\b{name}\s*[;\[]", text)
    return (
        found[1] if found else f"rgba32{ {'float': 'f', 'int': 'i', 'uint': 'ui'}[image.scalar] }"
    )


class _Run:
    """A program with its uniforms and textures. Leaving it deletes the objects that it made."""

    def __init__(self, texts, inputs):
        self.program, self.declared = link(*texts), declarations(*texts)
        self.inputs, self.text, self.objects, self.images = inputs, "\n".join(texts), [], {}
        gl.UseProgram(self.program)
        gl.PixelStorei(0x0CF5, 1)  # rows are not padded, either way
        gl.PixelStorei(0x0D05, 1)
        gl.Enable(0x884F)  # cubes have no seams
        blocks = {n: np.zeros(self.declared.sizes[n], "u1") for n in self.blocks(UNIFORM_BLOCK)}
        units = {"image": 0, "sampler": 0}
        for each in (u for u in self.declared.uniforms if u.name in inputs):
            if each.texture_shape:
                kind = "image" if "image" in each.type else "sampler"
                (self.bind_image if kind == "image" else self.bind_sampler)(each, units[kind])
                gl.Uniform1i(each.location, units[kind])
                units[kind] += 1
            elif each.block:
                each.within(blocks[each.block])[...] = np.reshape(inputs[each.name], each.shape)
            else:
                self.set_uniform(each)
        for index, data in enumerate(blocks.values()):
            gl.UniformBlockBinding(self.program, index, index)
            gl.BindBufferBase(UNIFORM_BUFFER, index, self.buffer(data))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for kind, name in self.objects:
            getattr(gl, f"Delete{kind}")(1, np.array([name], "i4"))
        if code := gl.GetError():
            raise RunError(f"the reference caused OpenGL's error {code:#x}")

    def blocks(self, interface):
        return [name for name, _ in _resources(self.program, interface)]

    def make(self, kind, *arguments):
        self.objects.append((kind, _answer(getattr(gl, f"Create{kind}"), *arguments, 1)))
        return self.objects[-1][1]

    def buffer(self, data):
        gl.NamedBufferData(name := self.make("Buffers"), data.nbytes, data, 0x88E8)
        return name

    def set_uniform(self, each):
        values = np.ascontiguousarray(self.inputs[each.name], DTYPES[each.scalar])
        size = re.sub(r"^(\d)x\1", r"\1", re.sub(r"^\D*", "", each.type)) or "1"
        count, ending = (*each.counts, 1)[0], {"float": "f", "int": "i"}.get(each.scalar, "ui")
        if "mat" in each.type:
            getattr(gl, f"UniformMatrix{size}fv")(each.location, count, 0, values)
        else:
            getattr(gl, f"Uniform{size}{ending}v")(each.location, count, values)

    def texture(self, shape, format_, texels, levels=1):
        """Texels are [y, x, channel] or [layer, y, x, channel]."""
        name, size = self.make("Textures", SHAPES[shape]), texels.shape[-2::-1]
        stored = size[:2] if shape == "Cube" else size
        getattr(gl, f"TextureStorage{len(stored)}D")(
            name, levels, FORMATS.get(format_, DEPTH_32F), *stored
        )
        upload, texels = getattr(gl, f"TextureSubImage{len(size)}D"), np.ascontiguousarray(texels)
        upload(name, 0, *(0 for _ in size), *size, *_transfer(format_, texels), texels)
        return name

    def bind_image(self, each, unit):
        format_, texels = image_format(each, self.text), self.inputs[each.name]
        name = self.texture(each.texture_shape, format_, texels)
        self.images[each.name] = name, format_, texels
        gl.BindImageTexture(unit, name, 0, 1, 0, 0x88BA, FORMATS[format_])

    def bind_sampler(self, each, unit):
        """Filter and wrap it as the directives beside it say."""
        found = re.search(rf"sampler\w+ {re.escape(each.name)}; *//(.*)", self.text)
        words, texels = found[1] if found else "", self.inputs[each.name]
        is_shadow, has_levels = "Shadow" in each.type, "@filter(mipmap)" in words
        format_ = "depth" if is_shadow else image_format(each, "")
        texels = texels[..., : 1 if is_shadow else 4].astype(DTYPES[each.scalar])
        levels = texels.shape[-2].bit_length() if has_levels else 1
        name = self.texture(each.texture_shape, format_, texels, levels)
        filter_ = 0x2600 if each.scalar != "float" or "@filter(nearest)" in words else 0x2601
        wrap = (
            0x812F
            if is_shadow or "@wrap(clamp)" in words
            else 0x8370
            if "@wrap(mirror)" in words
            else 0x2901
        )
        settings = {0x2800: filter_, 0x2801: 0x2703 if has_levels else filter_}
        settings |= dict.fromkeys((0x2802, 0x2803, 0x8072), wrap)
        for setting in (settings | ({0x884C: 0x884E, 0x884D: LEQUAL} if is_shadow else {})).items():
            gl.TextureParameteri(name, *setting)
        if has_levels:
            gl.GenerateTextureMipmap(name)
        gl.BindTextureUnit(unit, name)

    def bind_attribute(self, each):
        values = np.ascontiguousarray(self.inputs[each.name], DTYPES[each.scalar])
        rows, scalar = each.shape[-1] if each.shape[len(each.counts) :] else 1, values.dtype.str[1:]
        gl.BindBuffer(ARRAY_BUFFER, self.buffer(values))
        for column in range(values[0].size // rows):
            place = values.strides[0], 4 * rows * column
            gl.EnableVertexAttribArray(location := each.location + column)
            if each.scalar == "float":
                gl.VertexAttribPointer(location, rows, SCALARS[scalar], 0, *place)
            else:
                gl.VertexAttribIPointer(location, rows, SCALARS[scalar], *place)


def _transfer(format_, texels):
    """OpenGL's names for the channels and the scalars of an array of texels."""
    channels = (0x8D94, 0x8228, 0, 0x8D99) if format_.endswith("i") else (0x1903, 0x8227, 0, 0x1908)
    return DEPTH if format_ == "depth" else channels[texels.shape[-1] - 1], SCALARS[
        texels.dtype.str[1:]
    ]


def _read(name, format_, like):
    texels = np.empty(like.shape, like.dtype)
    gl.GetTextureImage(name, 0, *_transfer(format_, texels), texels.nbytes, texels)
    return texels


def draw(texts, inputs, size, vertices, instances=1, call=operator.call):
    """Draw triangles, and return each output as [y, x, channel] with the top row first.

    `call` makes the one call that does the work, so that a benchmark can time it.
    """
    with _Run(texts, inputs) as run:
        gl.BindVertexArray(run.make("VertexArrays"))
        for each in run.declared.attributes:
            run.bind_attribute(each)
        gl.BindFramebuffer(FRAMEBUFFER, run.make("Framebuffers"))
        far = run.texture("2D", "depth", np.ones((*size[::-1], 1), "f4"))
        gl.FramebufferTexture(FRAMEBUFFER, DEPTH_ATTACHMENT, far, 0)
        attachments, outputs = np.zeros(8, "u4"), {}
        for each in run.declared.outputs:
            format_, blank = image_format(each, ""), np.zeros((*size[::-1], 4), DTYPES[each.scalar])
            for n in range((*each.counts, 1)[0]):
                name, location = run.texture("2D", format_, blank), each.location + n
                attachments[location] = COLOR_ATTACHMENT + location
                gl.FramebufferTexture(FRAMEBUFFER, attachments[location], name, 0)
                channels = int(each.type[-1]) if "vec" in each.type else 1
                outputs[each.name + f"[{n}]" * len(each.counts)] = name, format_, blank, channels
        gl.DrawBuffers(8, attachments)
        gl.Viewport(0, 0, *size)
        gl.Disable(0x0C11)  # moderngl's scissor
        gl.Enable(0x0B71)
        gl.DepthFunc(LEQUAL)
        call(gl.DrawArraysInstanced, 4, 0, vertices, instances)
        return {key: _read(*rest)[::-1, :, :n] for key, (*rest, n) in outputs.items()}


def dispatch(texts, inputs, groups, call=operator.call):
    """Run a kernel, and return each buffer's bytes and each image's texels."""
    with _Run(texts, inputs) as run:
        buffers = {name: run.buffer(inputs[name]) for name in run.blocks(STORAGE_BLOCK)}
        for index, buffer in enumerate(buffers.values()):
            gl.ShaderStorageBlockBinding(run.program, index, index)
            gl.BindBufferBase(STORAGE_BUFFER, index, buffer)
        places = {name: (buffer, 0) for name, buffer in buffers.items()}
        for index, (_, ask) in enumerate(_resources(run.program, COUNTER_BUFFERS)):
            buffer = run.buffer(np.zeros(ask(DATA_SIZE), "u1"))
            gl.BindBufferBase(COUNTER_BUFFERS, ask(BINDING), buffer)
            for each in (each for each in run.declared.counters if each.location == index):
                places[each.name] = buffer, each.offset
                gl.NamedBufferSubData(buffer, each.offset, 4, inputs[each.name])
        call(gl.DispatchCompute, *groups)
        gl.MemoryBarrier(0xFFFFFFFF)
        after = {name: np.empty_like(inputs[name]) for name in places}
        for name, data in after.items():
            gl.GetNamedBufferSubData(*places[name], data.nbytes, data)
        return after | {name: _read(*image) for name, image in run.images.items()}
