"""Turn a Shadertoy's tabs into a picture and its passes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shadergen.front.lexer import TRIVIA, tokenize
from shadergen.front.loader import Loader
from shadergen.front.log import Log
from shadergen.front.passes import exposing, feeds, join_passes, with_parameters
from shadergen.front.shadertoy import document as site
from shadergen.front.shadertoy.document import CUBE_TAB, Document, Tab, Toy, pass_name
from shadergen.front.syntax import remarks
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.host_inputs import CHANNELS
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Option, OptionValue, Program
from shadergen.ir.tree import Declaration, Function, Uniform
from shadergen.support.contents import PICTURE
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import unknown, warn
from shadergen.support.spans import SourceFile, Span

Reader = Callable[[Path, Sequence[SourceFile]], Program]
_LICENCE = re.compile(r"(?i)licen[cs]e|copyright|©|\bCC0\b|\bCC[- ]BY\b|\bMIT\b|public domain")
_DEFAULT_LICENCE = " It states no licence, so Shadertoy's default applies: CC BY-NC-SA 3.0."
_BLANKS = {
    "buffer": "void mainImage(out vec4 color, vec2 pixel) { color = vec4(0.0); }",
    "cubemap": "// @size 1\nvoid mainCubemap(out vec4 c, vec2 p, vec3 o, vec3 d) { c = vec4(0); }",
}


def read_export(
    path: Path, options: Mapping[str, OptionValue], loader: Loader, read: Reader
) -> Program:
    document = Document(path)
    toy = _choose(document, options, loader)
    tabs = _tabs(toy, document)
    loader.tabs = list(map(pass_name, tabs))
    files, openings = {}, {}
    for name, tab in tabs.items():
        openings[name], files[name] = _split_opening(_file(path, name, tab.code))

    def read_tab(name: str) -> Program:
        declared = "\n".join(each.declaration() for each in tabs[name].channels)
        before = [_file(path, f"{name}, channels", declared), *filter(None, [files.get("Common")])]
        program = read(path, [*before, files[name]])
        if program.content is not PICTURE or program.output.is_cube != (name == CUBE_TAB):
            entry = "mainCubemap" if name == CUBE_TAB else "mainImage"
            raise Span(files[name], 0, 1).error(f"{name} defines no {entry}()")
        comments = [openings.get(each, ()) for each in dict.fromkeys(("Image", "Common", name))]
        return replace(_with_channels_read(program, tabs[name]), header=_header(toy, comments))

    programs: dict[str, Program] = {}
    needed = ["Image"]
    with (log := Log()).raising():
        for name in needed:  # grows as channels are found
            with log.attempt():
                programs[pass_name(name)] = program = read_tab(name)
                fed = {feed.name for feed in feeds(program)}
                needed += [t for t in tabs if pass_name(t) in fed and t not in needed]
    for name in (name for name in needed if tabs[name] not in toy.tabs):
        warn(f"{name} is read but has been deleted, so it is zero, as on the site")
    image = programs.pop("image")
    return join_passes(image, dict(sorted(programs.items()))) if programs else image


def _choose(document: Document, options: Mapping[str, OptionValue], loader: Loader) -> Toy:
    """Pick one shader of a list by `-D shader=`, which gives its id, name or position from 1."""
    shaders = document.shaders
    if len(shaders) == 1:
        return document.toy(shaders[0])
    infos = [document.info(each) for each in shaders]
    names = [info.get("id") or str(n) for n, info in enumerate(infos, 1)]
    loader.options["shader"] = Option(names[0], tuple(names))
    if "shader" not in options:
        warn(f"the file has {len(shaders)} shaders; this is the first, and -D shader=ID picks")
    wanted = str(options.get("shader", 1))
    for number, (shader, info) in enumerate(zip(shaders, infos, strict=True), 1):
        if wanted in (str(number), info.get("id"), info.get("name")):
            return document.toy(shader)
    raise unknown("shader", wanted, names)


def _tabs(toy: Toy, document: Document) -> dict[str, Tab]:
    """Return the tabs by name, adding a blank one for each deleted tab that a channel reads."""
    tabs = {tab.name: tab for tab in toy.tabs if tab.kind != "sound"}
    if len(tabs) < len(toy.tabs):
        warn("the Sound tab is left out, since shadergen only draws")
    with (log := Log()).raising():
        if "Image" not in tabs:
            log.add(document.error("the shader has no Image tab", "renderpass"))
        for tab in list(tabs.values()):
            if tab.kind not in ("image", "buffer", "cubemap", "common"):
                log.add(document.error(f"the {tab.name} tab is not supported", tab.kind))
            for channel in tab.channels:
                if channel.kind not in site.CHANNEL_KINDS:
                    what = f"iChannel{channel.number} of {tab.name} reads a '{channel.kind}'"
                    log.add(document.error(f"{what}, which is not supported", channel.kind))
                elif channel.reads_tab:
                    blank = Tab(channel.source, channel.kind, _BLANKS[channel.kind], [])
                    tabs.setdefault(channel.source, blank)
    return tabs


def _file(path: Path, tab: str, text: str) -> SourceFile:
    """Make a tab a file of its own, so that messages name it and count its lines."""
    return SourceFile(path.absolute().with_name(f"{path.name} ({tab})"), text)


def _split_opening(file: SourceFile) -> tuple[tuple[str, ...], SourceFile]:
    """Return the comments before any code, and the file with spaces in their place."""
    lines: list[str] = []
    end = 0
    for token in tokenize(file):
        if token.kind not in TRIVIA:
            break
        lines += [remark.text for remark in remarks(token)] if token.kind == "comment" else [""]
        end = token.span.end if token.kind == "comment" else end
    # Directives stay where they are, to be read.
    opening = file.text[:end].split("\n")
    kept = (t if re.match(r"\s*//\s*@\w+ \w+\s*$", t) else " " * len(t) for t in opening)
    text = "\n".join(lines).strip("\n")
    return tuple(text.splitlines()), SourceFile(file.path, "\n".join(kept) + file.text[end:])


def _header(toy: Toy, comments: Sequence[Sequence[str]]) -> tuple[str, ...]:
    info = toy.info
    author = f", by {info['username']}" if info.get("username") else ""
    lines = [f" {info.get('name') or 'A Shadertoy'}{author}"]
    if re.fullmatch(r"\w{6}", info.get("id", "")):
        lines.append(f" https://www.shadertoy.com/view/{info['id']}")
    said = " ".join([info.get("description", ""), *(tab.code for tab in toy.tabs)])
    if not _LICENCE.search(said):
        lines.append(_DEFAULT_LICENCE)
    for each in filter(None, comments):
        lines += ["", *each]
    return (*lines, "")


def _with_channels_read(program: Program, tab: Tab) -> Program:
    """Leave out the channels that the code never reads, and say which others the user must fill.

    All channels stay if the code reads `iChannelResolution`.
    """
    module = program.module
    initialised = [each.variable for each in module.globals if each.value]
    used = set(Dependencies(module.declarations).closure([*module.roots, *initialised]))
    read = {uniform.parameter.name for uniform in module.uniforms if uniform.variable in used}
    unread = set() if "iChannelResolution" in read else set(CHANNELS) - read
    media = {f"iChannel{each.number}": each for each in tab.channels if each.is_media}

    def noticed(parameter: Parameter) -> Parameter:
        if (name := parameter.name) not in media.keys() & read:
            return parameter
        channel, severity = media[name], "error"
        what = site.LIVE.get(channel.kind)
        what = what or f"Shadertoy's {channel.source}, which is not ours to ship"
        if stand_in := channel.stand_in:
            what, severity = f"a stand-in for Shadertoy's {stand_in}, with other values", "warning"
        notice = Diagnostic(severity, f"{name} of {tab.name} is {what}", Place(program.file.path))
        return replace(parameter, notice=notice)

    def is_kept(item: Declaration) -> bool:
        if isinstance(item, Uniform):
            return item.parameter.name not in unread
        return not isinstance(item, Function) or item.callee in used

    module = replace(module, declarations=tuple(filter(is_kept, module.declarations)))
    kept = (each for each in program.parameters.values() if each.name not in unread)
    return with_parameters(exposing(replace(program, module=module), kept), noticed)
