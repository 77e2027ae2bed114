"""Find the shaders, their tabs and their channels in the JSON, whichever way it spells them."""

import json
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from shadergen.front.search import read_source
from shadergen.support.errors import SourceError
from shadergen.support.spans import SourceFile, Span

# The ids of the buffers' outputs, in the API's spelling and in the export's.
_BUFFERS = {"257": "A", "258": "B", "259": "C", "260": "D"}
_BUFFERS |= {"4dXGR8": "A", "XsXGR8": "B", "4sXGR8": "C", "XdfGR8": "D"}
CUBE_TAB = "Cube A"
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}
# Our stand-ins for the site's noise textures, with how the names of those files start.
_STAND_INS = {
    "rgba-noise-medium": ("f735bee5b64e", "tex16"),
    "rgba-noise-small": ("3083c722c0c7", "tex11"),
    "grey-noise-medium": ("0c7bf5fe9462", "tex12"),
    "grey-noise-small": ("0a40562379b6", "tex10"),
    "bayer": ("85a6d68622b3", "tex15"),
    "blue-noise": ("cb49c003b454",),
    "grey-noise-volume": ("27012b4eadd0",),
    "rgba-noise-volume": ("aea6b99da1d5",),
}
_TYPES = {"volume": "sampler3D", "cubemap": "samplerCube"}
# The inputs that the site plays live, which only the user can supply.
LIVE = {
    "video": "a video",
    "webcam": "a webcam's video",
    "music": "sound",
    "musicstream": "sound",
    "mic": "a microphone's sound",
}
CHANNEL_KINDS = ("texture", "buffer", "keyboard", *_TYPES, *LIVE)


class Channel(NamedTuple):
    number: int
    kind: str
    # The name of the tab that it reads, or else of the file on the site.
    source: str
    sampler: Mapping[str, str]

    @property
    def reads_tab(self) -> bool:
        return self.kind == "buffer" or (self.kind, self.source) == ("cubemap", CUBE_TAB)

    @property
    def is_media(self) -> bool:
        return not self.reads_tab and self.kind != "keyboard"

    @property
    def stand_in(self) -> str:
        stem = PurePosixPath(self.source).stem[:12]
        name = next((name for name, stems in _STAND_INS.items() if stem in stems), "")
        return name if self.kind == ("volume" if "volume" in name else "texture") else ""

    def declaration(self) -> str:
        """Declare the channel as a source would, with directives for its settings."""
        sampler, kind, is_media, stand_in = self.sampler, self.kind, self.is_media, self.stand_in
        filter_ = sampler.get("filter", "mipmap" if is_media else "linear")
        filter_ = filter_ if filter_ in ("linear", "mipmap") else "nearest"
        wrap = (
            "repeat" if sampler.get("wrap", "repeat" if is_media else "") == "repeat" else "clamp"
        )
        wishes = {
            f"@filter({'linear' if kind == 'keyboard' and filter_ == 'mipmap' else filter_})": True,
            f"@wrap({wrap})": True,
            f"@pass({pass_name(self.source)})": self.reads_tab,
            "@keyboard": kind == "keyboard",
            # An image that is set stands upright, as it does on the site with VFlip.
            "@flip": kind in ("texture", "video", "webcam") and sampler.get("vflip") == "false",
            "@srgb": is_media and sampler.get("srgb") == "true",
            f"@bake(shadergen/stand-ins/{stand_in}.glsl)": stand_in,
            "A stand-in for Shadertoy's texture": stand_in,
        }
        directives = " ".join(text for text, applies in wishes.items() if applies)
        return f"uniform {_TYPES.get(kind, 'sampler2D')} iChannel{self.number}; // {directives}"


class Tab(NamedTuple):
    name: str
    kind: str
    code: str
    channels: list[Channel]


class Toy(NamedTuple):
    info: Mapping[str, str]
    tabs: list[Tab]


class Document:
    def __init__(self, path: Path) -> None:
        self._file = SourceFile(path, read_source(path))
        try:
            whole = json.loads(self._file.text, strict=False)
        except json.JSONDecodeError as error:
            span = Span(self._file, error.pos, error.pos + 1)
            raise span.error(f"broken JSON: {error.msg}") from None
        except ValueError as error:
            raise self.error(f"broken JSON: {error}") from None
        whole = whole.get("shaders", [whole]) if isinstance(whole, dict) else whole
        listed = whole if isinstance(whole, list) else []
        self.shaders = [e.get("Shader", e) if isinstance(e, dict) else e for e in listed]
        if {isinstance(each, dict) and "renderpass" in each for each in self.shaders} != {True}:
            message = "this is no Shadertoy export, which has a 'renderpass' for each shader"
            raise self.error(message)

    def error(self, message: str, near: str = "") -> SourceError:
        """Make an error that points at the first JSON string equal to `near`."""
        start = max(self._file.text.find(json.dumps(near)), 0) if near else 0
        return Span(self._file, start, start + len(json.dumps(near))).error(message)

    def info(self, shader: Mapping[str, Any]) -> dict[str, str]:
        return {key: _text(value) for key, value in self._get(shader, dict, "info").items()}

    def toy(self, shader: Mapping[str, Any]) -> Toy:
        passes = self._objects(shader, "renderpass")
        names = [self._tab_name(each, passes) for each in passes]
        by_output = {id_: f"Buffer {letter}" for id_, letter in _BUFFERS.items()}
        for each, name in zip(passes, names, strict=True):
            outputs = self._objects(each, "outputs") if name.startswith("Buffer") else ()
            by_output |= {_text(output.get("id")): name for output in outputs}
        tabs = []
        for each, name in zip(passes, names, strict=True):
            if names.count(name) > 1:
                raise self.error(f"there are two tabs called {name}", "renderpass")
            channels = [self._channel(c, name, by_output) for c in self._objects(each, "inputs")]
            code = re.sub(r"\r\n?", "\n", _text(self._get(each, str, "code")))
            tabs.append(Tab(name, self._get(each, str, "type") or "image", code, channels))
        return Toy(self.info(shader), tabs)

    def _tab_name(self, tab: Mapping[str, Any], passes: list[dict[str, Any]]) -> str:
        kind = self._get(tab, str, "type") or "image"
        if kind != "buffer":
            return {"cubemap": CUBE_TAB}.get(kind, kind.title())
        outputs = {_text(output.get("id")) for output in self._objects(tab, "outputs")}
        by_id = (_BUFFERS[id_] for id_ in outputs if id_ in _BUFFERS)
        named = re.fullmatch(r"Buf(?:fer)? ?([A-D])", self._get(tab, str, "name"))
        position = [id(each) for each in passes if each.get("type") == "buffer"].index(id(tab))
        if position > 3:
            raise self.error("a Shadertoy has four buffers at most", "renderpass")
        return f"Buffer {named[1] if named else min(by_id, default='ABCD'[position])}"

    def _channel(self, given: Mapping[str, Any], tab: str, by_output: Mapping[str, str]) -> Channel:
        number, kind = given.get("channel"), self._get(given, str, "type", "ctype")
        if type(number) is not int or not 0 <= number < 4:
            raise self.error(f"an input of {tab} needs a 'channel' from 0 to 3", "inputs")
        source = self._get(given, str, "filepath", "src")
        if kind == "buffer":
            shown = re.search(r"buffer0([0-3])", source)
            guess = f"Buffer {'ABCD'[int(shown[1])]}" if shown else "Buffer"
            source = by_output.get(_text(given.get("id")), guess)
        elif kind == "cubemap" and "cubemap00" in source:
            source = CUBE_TAB
        sampler = {
            key: _text(value).lower() for key, value in self._get(given, dict, "sampler").items()
        }
        return Channel(number, kind, source, sampler)

    def _objects(self, parent: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
        listed: list[dict[str, Any]] = self._get(parent, list, key)
        if not all(isinstance(each, dict) for each in listed):
            raise self.error(f"each of '{key}' has to be an object", key)
        return listed

    def _get(self, parent: Mapping[str, Any], kind: type, *keys: str) -> Any:
        value = next((parent[key] for key in keys if parent.get(key) is not None), kind())
        if not isinstance(value, kind):
            raise self.error(f"'{keys[0]}' has to be {_KINDS[kind]}", keys[0])
        return value


def pass_name(tab: str) -> str:
    """Turn the name of a tab into that of a pass: `Buffer A` into `bufferA`."""
    return re.sub(r"\W", "", tab[:1].lower() + tab[1:])


def _text(value: object) -> str:
    """Convert to a string without lone surrogates, which JSON can hold but UTF-8 cannot."""
    return str(value).encode(errors="replace").decode()
