"""What glslang refuses both as GLSL ES 3.00 and as GLSL 450, and look-alikes that it accepts."""

import pytest

from tests.helpers.diagnostics import said


def lines(text):
    return [line.replace(r"\n", "\n") for line in text.strip().splitlines()]


WRONG_GLOBALLY = lines(r"""
#if 0\n#else if 1\n#endif
#if 1\n#endif FOO
#ifdef A && B\n#endif
#ifndef A B\n#endif
#undef A B
#define K 1\n#define K 2
#define K 1+2\n#define K 1 + 2
#define K(a) a\n#define K(b) b
#define K(a) 1\n#define K 1
#define K() 1\n#define K 1
#define GL_FOO 1
#undef GL_ES
#define GL_ES 1
#define defined 1
#undef defined
#define F(a,) a
#define F(...) 1
#define 1 2
#if 1 ? 1 : 0\n#endif
#if 1 ^^ 0\n#endif
#if (1, 0)\n#endif
#if 1.0\n#endif
#if 1 2\n#endif
#if A = 1\n#endif
#if --1\n#endif
#version 300 es
#extension
#extension GL_OES_foo
#extension GL_OES_foo :
#extension GL_OES_foo : maybe
#extension GL_OES_foo enable
#extension all : require
#extension all : enable
#extension GL_OES_foo : enable extra
#extension GL_FOO_bar : require
#line
#line 1.5
#line 1 2 3
#line 3 "a"
# 12
float f(float a) { float a = 1.0; return a; }
float f(float a, float a) { return a; }
const;
highp;
layout(std140);
inout float g;
uniform const float g = 1.0;
in out float g;
uniform in float g;
uniform uniform float g;
flat smooth in float g;
invariant uniform float g;
invariant float g;
invariant in float g;
flat out vec4 g;
invariant nothing;
in float g = 1.0;
out float g = 1.0;
in bool g;
in int g;
out bool g;
out mat2 g;
struct S { float a; }; out S g;
layout(location = 0) float g;
layout(bogus) uniform float g;
layout() uniform float g;
layout(location =) uniform float g;
layout(location) uniform float g;
layout(location = 1.5) uniform float g;
layout(location = -1) uniform float g;
layout(std140) uniform float g;
layout(std140,) uniform B { float g; };
layout(std140 = 1) uniform B { float g; };
layout(binding = 1) uniform float g;
layout(std430) uniform B { float g; };
layout(location = 1) uniform B { float g; };
precision float;
precision highp vec3;
precision highp bool;
precision highp uint;
precision highp nothing;
precision const float;
precision highp lowp float;
const float f() { return 1.0; }
uniform float f() { return 1.0; }
in float f() { return 1.0; }
void f(uniform float a) {}
void f(const out float a) {}
void f(const inout float a) {}
void f(in in float a) {}
void f(inout out float a) {}
void f(flat float a) {}
void f(layout(location = 0) float a) {}
void f(invariant float a) {}
void f(void a) {}
void f(float a, void) {}
void f(float a = 1.0) {}
void f(float a[]) {}
void f(const float a); void f(float a) {}
void f(in float a); void f(out float a) {}
float f() { }
void g;
struct S { const float a; };
struct S { uniform float a; };
struct S { in float a; };
struct S { flat float a; };
struct S { layout(row_major) mat2 a; };
struct S { struct T { float b; } a; };
struct S { float; };
struct S { float a; float; };
struct S { float a; ; };
struct S { float a[]; };
struct S { float a; }; struct S { float b; };
struct S { float a; }; float S;
struct S { float a; }; float S() { return 1.0; }
float g; void g() {}
uniform B { };
uniform B { float g = 1.0; };
uniform B { const float g; };
uniform B { in float g; };
uniform B { flat float g; };
uniform B { layout(std140) float g; };
uniform B { sampler2D g; };
uniform B { struct S { float a; } g; };
uniform B { float g; }; uniform B { float h; };
uniform B { float g; }; float B;
float B; uniform B { float g; };
uniform B { float g; } b; B c;
uniform B { float g; } b, c;
uniform B { float g; } b = 1.0;
uniform B { float g; } B;
uniform B { float g; float g; };
uniform { float g; };
const uniform B { float g; };
uniform B { float; };
uniform sampler2D a; uniform sampler2D b = a;
float g[2] = float[3](1.0, 2.0, 3.0);
float g, ;
void main(); void f() { main(1); }
""")
WRONG_LOCALLY = lines(r"""
x = 1f;
x = 1.0u;
x = float(0x);
x = 1e;
x = float(1uu);
x = float(0x1G);
x = float(08);
x = 1.0ff;
x = float(1l);
x = 1e+;
x = float(0x100000000);
x = 1.0h;
for (int n = 0; n < 2; n++) { float n = 0.5; }
for (int n = 0; n < 2; n++) int n = 1;
while (bool b = x > 1.0) { bool b = true; }
for (int n = 0; bool n = true; ) { break; }
inout float y = 1.0;
flat float y = 1.0;
invariant float y = 1.0;
centroid float y = 1.0;
layout(location = 0) float y;
const const float y = 1.0;
attribute float y;
float const y = 1.0;
const;
highp;
uniform B { float g; };
switch (1) { default: break; default: break; }
switch (1) { case 0: { case 1: break; } }
if (bool b = true) {}
const float y = 1.0; y++;
float a[2]; a.length;
int n = int(1, 2);
x = (x, ) ;
vec2 v; v.xyz;
invariant x;
struct S { float a; }; S s = S(1.0); s++;
do { float y; } while (y > 0.0);
""")
RIGHT_GLOBALLY = lines(r"""
#if 0\n#ifdef A && B\n#endif\n#endif
#if 0\n#bogus\n#endif
#if 1\n#elif\n#endif
#define K 1  +  2\n#define K 1 /**/ + 2
#undef __LINE__
#define __FILE__ 3
#define __VERSION__ 3
#define A__B 1
#define X+1
#define S(a) #a
#if UNDEF\n#endif
#if 1 << -1\n#endif
#extension all : warn
#line x
#line 1+2 3
#pragma optimize(maybe)
#pragma whatever ( (
#
float f(float a, float a);
layout(std140) uniform;
layout(location = 1) uniform float g;
layout(STD140) uniform B { float g; };
layout(binding = 1) uniform sampler2D g;
precision highp sampler2DArray;
highp void f() {}
struct S { float a; }; highp S g;
highp float f() { return 1.0; }
void f(in out float a) {}
void f(in const float a) {}
void f(struct S { float a; } s) {}
struct S { float a; } f() { return S(1.0); }
void;
struct { float a; };
uniform B { uniform float g; };
uniform B { layout(row_major) mat2 g; };
uniform B { float g; }; float f() { float B = g; return B; }
float , g;
""")
RIGHT_LOCALLY = lines(r"""
x = 1.f + 1e2f + .5F;
x = 08.5;
for (int n = 0; n < 2; n++) { { float n = 0.5; } }
precise float y = 1.0;
highp const float y = 1.0;
highp bool y = true;
const float;
switch (1) { case 0: }
switch (1) { case 0: x = 1.0; default: }
switch (1) { }
switch (1) { case 0u: break; }
float;
precision highp int;
""")


def source(head="", body=""):
    return (
        f"float first;\n{head}\nout vec4 o; void main() {{ float x = 0.0; {body}\no = vec4(x); }}"
    )


def faulty_lines(text):
    return [int(each.partition(":")[0]) for each in said(text)]


@pytest.mark.parametrize("head", WRONG_GLOBALLY)
def test_a_global_mistake_is_one_error_in_its_place(head):
    (line,) = faulty_lines(source(head))
    assert 2 <= line <= 2 + head.count("\n")


@pytest.mark.parametrize("body", WRONG_LOCALLY)
def test_a_local_mistake_is_one_error_in_its_place(body):
    assert faulty_lines(source(body=body)) == [3]


def test_what_only_looks_like_a_mistake_is_accepted():
    sources = [*map(source, RIGHT_GLOBALLY), *(source(body=body) for body in RIGHT_LOCALLY)]
    assert {text: faults for text in sources if (faults := said(text))} == {}
