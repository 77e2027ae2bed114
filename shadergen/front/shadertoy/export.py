"""Turn a Shadertoy's tabs into a picture and its passes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shadergen.front.comment_parser import remarks
from shadergen.front.lexer import TRIVIA, tokenize
from shadergen.front.loader import Loader
from shadergen.front.log import Log
from shadergen.front.passes import feeds, join_passes, with_parameters
from shadergen.front.shadertoy import channels
from shadergen.front.shadertoy.document import Document, Tab, Toy
from shadergen.ir.dependencies import Dependencies
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Option, OptionValue, Program
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import unknown, warn
from shadergen.support.spans import SourceFile, Span

Reader = Callable[[Path, Sequence[SourceFile]], Program]
_DEFAULT_LICENCE = " It states no licence, so Shadertoy's default applies: CC BY-NC-SA 3.0."


def read_export(
    path: Path, options: Mapping[str, OptionValue], loader: Loader, read: Reader
) -> Program:
    document = Document(path)
    toy = _choose(document, options, loader)
    with (log := Log()).raising():
        _refuse_what_cannot_run(toy, document, log)
    tabs = {tab.name: tab for tab in toy.tabs}
    loader.tabs = [channels.pass_name(tab.name) for tab in toy.tabs]
    files, openings = {}, {}
    for name, tab in tabs.items():
        openings[name], files[name] = _split_opening(_file(path, name, tab.code))
    programs = {}
    with (log := Log()).raising():
        for name in sorted(_needed(tabs)):
            declared = "\n".join(channels.declare(each).line for each in tabs[name].channels)
            before = [
                _file(path, f"{name}, channels", declared),
                *filter(None, [files.get("Common")]),
            ]
            with log.attempt():
                program = read(path, [*before, files[name]])
                if not program.is_picture:
                    raise Span(files[name], 0, 1).error(f"{name} defines no mainImage()")
                comments = [
                    openings.get(each, ()) for each in dict.fromkeys(("Image", "Common", name))
                ]
                header = _header(toy, comments)
                programs[channels.pass_name(name)] = replace(
                    _noticed(program, tabs[name]), header=header
                )
    image = programs.pop("image")
    return join_passes(image, programs) if feeds(image) else image


def _choose(document: Document, options: Mapping[str, OptionValue], loader: Loader) -> Toy:
    """Of a list, by `-D shader=` and its id, its name or its place from 1."""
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


def _refuse_what_cannot_run(toy: Toy, document: Document, log: Log) -> None:
    names = [tab.name for tab in toy.tabs]
    if "Image" not in names:
        log.add(document.error("the shader has no Image tab", "renderpass"))
    for tab in toy.tabs:
        if tab.kind not in ("image", "buffer", "common"):
            supported = "Image, Buffer A to D and Common are"
            log.add(document.error(f"the {tab.name} tab is not supported; {supported}", tab.kind))
        for channel in tab.channels:
            what = f"iChannel{channel.number} of {tab.name} reads"
            if channel.kind == "buffer" and channel.source not in names:
                log.add(document.error(f"{what} {channel.source}, which is missing", "buffer"))
            elif channel.kind == "cubemap" and "cubemap00" in channel.source:
                log.add(document.error(f"{what} Cube A, which is not supported", channel.source))
            elif channel.kind not in channels.KINDS:
                thing = channels.REFUSED.get(channel.kind, f"a '{channel.kind}'")
                log.add(document.error(f"{what} {thing}, which is not supported", channel.kind))


def _needed(tabs: Mapping[str, Tab]) -> list[str]:
    needed = ["Image"]
    for name in needed:
        read = (each.source for each in tabs[name].channels if each.kind == "buffer")
        needed += [each for each in dict.fromkeys(read) if each not in needed]
    return needed


def _file(path: Path, tab: str, text: str) -> SourceFile:
    """Messages name the tab after the file, and count the tab's own lines."""
    return SourceFile(path.absolute().with_name(f"{path.name} ({tab})"), text)


def _split_opening(file: SourceFile) -> tuple[tuple[str, ...], SourceFile]:
    """The comments before any code, and the file with spaces in their place."""
    lines: list[str] = []
    end = 0
    for token in tokenize(file):
        if token.kind not in TRIVIA:
            break
        lines += [remark.text for remark in remarks(token)] if token.kind == "comment" else [""]
        end = token.span.end if token.kind == "comment" else end
    # Directives stay where they are, to be read.
    kept = (
        t if re.match(r"\s*//\s*@\w+ \w+\s*$", t) else " " * len(t)
        for t in file.text[:end].split("\n")
    )
    text = "\n".join(lines).strip("\n")
    return tuple(text.splitlines()), SourceFile(file.path, "\n".join(kept) + file.text[end:])


def _header(toy: Toy, comments: Sequence[Sequence[str]]) -> tuple[str, ...]:
    info = toy.info
    lines = [
        f" {info.get('name') or 'A Shadertoy'}"
        + (f", by {info['username']}" if info.get("username") else "")
    ]
    if re.fullmatch(r"\w{6}", info.get("id", "")):
        lines.append(f" https://www.shadertoy.com/view/{info['id']}")
    said = " ".join([info.get("description", ""), *(tab.code for tab in toy.tabs)])
    if not re.search(
        r"licen[cs]e|copyright|©|\bCC0\b|\bCC[- ]BY\b|\bMIT\b|public domain", said, re.IGNORECASE
    ):
        lines.append(_DEFAULT_LICENCE)
    for each in filter(None, comments):
        lines += ["", *each]
    return (*lines, "")


def _noticed(program: Program, tab: Tab) -> Program:
    """Say what is not Shadertoy's own, of each channel that is read."""
    module = program.module
    read = Dependencies(module.declarations).closure(module.roots)
    spans = {u.parameter.name: u.variable.span for u in module.uniforms if u.variable in read}
    media = {f"iChannel{c.number}": c for c in tab.channels if c.kind not in ("buffer", "keyboard")}

    def change(parameter: Parameter) -> Parameter:
        name = parameter.name
        if name not in media or name not in spans:
            return parameter
        what, place = f"{name} of {tab.name}", Span(program.file, 0, 0).diagnostic("", "").place
        if stand_in := channels.declare(media[name]).stand_in:
            message = f"{what} is a stand-in for Shadertoy's {stand_in}, with other values"
            notice = Diagnostic("warning", message, place and place._replace(text=None))
        else:
            message = f"{what} is Shadertoy's {media[name].source}, which is not ours to ship"
            notice = Diagnostic("error", message, place and place._replace(text=None))
        return replace(parameter, notice=notice)

    return with_parameters(program, change)
