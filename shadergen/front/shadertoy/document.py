"""Find the shaders, their tabs and their channels in the JSON, whichever way it spells them."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from shadergen.front.search import read_source
from shadergen.support.errors import SourceError
from shadergen.support.spans import SourceFile, Span

# The outputs of Buffer A to D, in the API's spelling and in the export's.
_BUFFER_IDS = (("257", "4dXGR8"), ("258", "XsXGR8"), ("259", "4sXGR8"), ("260", "XdfGR8"))
CUBE_TAB = "Cube A"
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}


class Channel(NamedTuple):
    number: int
    kind: str
    # The tab that it reads, if any; else the file on the site.
    source: str
    sampler: Mapping[str, str]

    @property
    def reads_tab(self) -> bool:
        return self.kind == "buffer" or (self.kind, self.source) == ("cubemap", CUBE_TAB)

    @property
    def is_media(self) -> bool:
        return not self.reads_tab and self.kind != "keyboard"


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
            raise Span(self._file, error.pos, error.pos + 1).error(
                f"broken JSON: {error.msg}"
            ) from None
        except ValueError as error:
            raise self.error(f"broken JSON: {error}") from None
        whole = whole.get("shaders", [whole]) if isinstance(whole, dict) else whole
        listed = whole if isinstance(whole, list) else []
        self.shaders = [e.get("Shader", e) if isinstance(e, dict) else e for e in listed]
        if not self.shaders or not all(
            isinstance(e, dict) and "renderpass" in e for e in self.shaders
        ):
            raise self.error(
                "this is no Shadertoy export, which has a 'renderpass' for each shader"
            )

    def error(self, message: str, near: str = "") -> SourceError:
        """At the first string that is `near`."""
        start = max(self._file.text.find(json.dumps(near)), 0) if near else 0
        return Span(self._file, start, start + len(json.dumps(near))).error(message)

    def info(self, shader: Mapping[str, Any]) -> dict[str, str]:
        return {key: _text(value) for key, value in self._get(shader, dict, "info").items()}

    def toy(self, shader: Mapping[str, Any]) -> Toy:
        passes = self._objects(shader, "renderpass")
        names = [self._tab_name(each, passes) for each in passes]
        by_output = {
            i: f"Buffer {letter}"
            for ids, letter in zip(_BUFFER_IDS, "ABCD", strict=True)
            for i in ids
        }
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
        by_id = (
            letter for ids, letter in zip(_BUFFER_IDS, "ABCD", strict=True) if outputs & {*ids}
        )
        named = re.fullmatch(r"Buf(?:fer)? ?([A-D])", self._get(tab, str, "name"))
        position = [id(each) for each in passes if each.get("type") == "buffer"].index(id(tab))
        if position > 3:
            raise self.error("a Shadertoy has four buffers at most", "renderpass")
        return f"Buffer {named[1] if named else next(by_id, 'ABCD'[position])}"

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


def _text(value: object) -> str:
    """JSON can hold halves of characters, which no file can."""
    return str(value).encode(errors="replace").decode()
