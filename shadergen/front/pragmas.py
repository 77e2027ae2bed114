"""Check the form of `#version` and `#extension`."""

from shadergen.front.lexer import Token

_ES_VERSIONS = ("300", "310", "320")
_OLD_VERSIONS = ("100", "110", "120", "130", "140")
_PROFILED_VERSIONS = ("150", "330", "400", "410", "420", "430", "440", "450", "460")
_VERSIONS = {
    *((number, "es") for number in _ES_VERSIONS),
    *((number,) for number in (*_OLD_VERSIONS, *_PROFILED_VERSIONS)),
    *((number, profile) for number in _PROFILED_VERSIONS for profile in ("core", "compatibility")),
}
_BEHAVIOURS = ("require", "enable", "warn", "disable")
_VENDORS = """AMD AMDX ANDROID ANGLE APPLE ARB ARM ATI EXT GOOGLE HUAWEI IMG INTEL KHR MESA NV NVX
    OES OVR QCOM WEBGL""".split()


def read_version(directive: Token, rest: list[Token]) -> tuple[int, bool]:
    """Its number, and whether it is one of GLSL ES."""
    words = tuple(token.text for token in rest)
    if words not in _VERSIONS:
        raise directive.span.error(
            "no such version; write '#version 300 es', '#version 450' or the like"
        )
    return int(words[0]), words[0] in ("100", *_ES_VERSIONS)


def read_extension(directive: Token, rest: list[Token]) -> str:
    words = [token.text for token in rest]
    if len(words) != 3 or rest[0].kind != "name" or words[1] != ":" or words[2] not in _BEHAVIOURS:
        raise directive.span.error(f"write #extension NAME : {' or '.join(_BEHAVIOURS)}")
    if words[0] == "all" and words[2] not in ("warn", "disable"):
        raise rest[2].span.error("'all' extensions can only be warned of or disabled")
    if words[2] == "require" and not words[0].startswith(tuple(f"GL_{v}_" for v in _VENDORS)):
        raise rest[0].span.error(f"there is no extension '{words[0]}'")
    return words[0]
