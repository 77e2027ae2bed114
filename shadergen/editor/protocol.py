"""Convert between our records and those of the Language Server Protocol."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types
from pygls import uris
from pygls.workspace import PositionCodec

from shadergen.editor import symbols
from shadergen.editor.problems import Edit
from shadergen.editor.symbols import Symbol
from shadergen.editor.texts import Cursor
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.paths import real_path

_Completion, _Outline = types.CompletionItemKind, types.SymbolKind
KINDS = {
    symbols.FUNCTION: (_Completion.Function, _Outline.Function),
    symbols.VARIABLE: (_Completion.Variable, _Outline.Variable),
    symbols.CONSTANT: (_Completion.Constant, _Outline.Constant),
    symbols.UNIFORM: (_Completion.Variable, _Outline.Variable),
    symbols.STRUCT: (_Completion.Struct, _Outline.Struct),
    symbols.FIELD: (_Completion.Field, _Outline.Field),
    symbols.MACRO: (_Completion.Constant, _Outline.Constant),
    symbols.FILE: (_Completion.File, _Outline.File),
    symbols.KEYWORD: (_Completion.Keyword, _Outline.Key),
}
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_BOM = "\ufeff"


class Converter:
    """Knows each open file by the editor's own URI, and counts columns in the editor's units."""

    def __init__(self, codec: PositionCodec) -> None:
        self._codec = codec
        self._uris: dict[Path, str] = {}
        # The files whose text starts with a byte order mark, which the compiler never sees.
        self._marked: set[Path] = set()

    def path(self, uri: str) -> Path:
        """Return a file's real path. A text that was never saved gets one in the current folder."""
        name = uris.to_fs_path(uri) or f"{hashlib.sha256(uri.encode()).hexdigest()[:8]}.glsl"
        self._uris[path := real_path(name)] = uri
        return path

    def uri(self, path: Path) -> str:
        return self._uris.get(path) or path.absolute().as_uri()

    def text(self, path: Path, given: str) -> str:
        """Return a text as reading its file would."""
        (self._marked.add if given.startswith(_BOM) else self._marked.discard)(path)
        return re.sub(r"\r\n?", "\n", given.removeprefix(_BOM))

    def _mark(self, path: Path, line: int) -> str:
        return _BOM * (line == 1 and path in self._marked)

    def cursor(self, path: Path, text: str, position: types.Position) -> Cursor:
        lines = text.split("\n")
        line = min(position.line + 1, len(lines))
        mark = self._mark(path, line)
        first = types.Position(0, position.character)
        found = self._codec.position_from_client_units([mark + lines[line - 1] + "\n"], first)
        column = min(max(found.character - len(mark), 0), len(lines[line - 1])) + 1
        return Cursor(path, text, line, column)

    def range(self, place: Place) -> types.Range:
        def position(column: int) -> types.Position:
            before = self._mark(place.path, place.line) + (place.text or "")[:column].ljust(column)
            return types.Position(place.line - 1, self._codec.client_num_units(before))

        end = place.column - 1 + place.width
        end = max(min(end, len(place.text)), place.column - 1) if place.text is not None else end
        # What is missing at the end of a line is marked on its last character.
        start = place.column - 1 - (0 < end == place.column - 1 and place.width > 0)
        return types.Range(position(start), position(end))

    def location(self, place: Place) -> types.Location:
        return types.Location(self.uri(place.path), self.range(place))

    def edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.place), edit.text)

    def diagnostic(self, diagnostic: Diagnostic) -> types.Diagnostic:
        assert diagnostic.place
        notes = [
            types.DiagnosticRelatedInformation(self.location(note.place), note.message)
            for note in diagnostic.notes
            if note.place
        ]
        unplaced = (note.message for note in diagnostic.notes if not note.place)
        return types.Diagnostic(
            self.range(diagnostic.place),
            "\n".join([diagnostic.message, *unplaced]),
            _SEVERITIES.get(diagnostic.severity, types.DiagnosticSeverity.Information),
            source="shadergen",
            related_information=notes or None,
        )

    def outline(self, symbol: Symbol, fields: Sequence[Symbol]) -> types.DocumentSymbol:
        assert symbol.place
        name = self.range(symbol.place)
        # A template may end a function on a line of another file.
        ends = (
            self.range(each).end
            for each in (symbol.place, symbol.end)
            if each and each.path == symbol.place.path
        )
        whole = types.Range(types.Position(name.start.line, 0), max(ends))
        inside = [self.outline(each, ()) for each in fields if each.parent == symbol.name]
        kind = KINDS[symbol.kind][1]
        return types.DocumentSymbol(
            symbol.name, kind, whole, name, symbol.signature, children=inside
        )
