"""Answer an editor's requests, on standard input and output."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from shadergen.editor import symbols
from shadergen.editor.completion import complete
from shadergen.editor.lookup import Names, describe, of_glsl
from shadergen.editor.problems import fixes, including, placed
from shadergen.editor.protocol import KINDS, Converter
from shadergen.editor.symbols import Symbol
from shadergen.editor.workspace import Workspace
from shadergen.project.model import Project
from shadergen.support.diagnostics import Diagnostic, Place

_Place = (
    types.CompletionParams
    | types.HoverParams
    | types.SignatureHelpParams
    | types.DefinitionParams
    | types.ReferenceParams
)


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls would apply a partial change as if a form feed or U+2028 ended a line.
        super().__init__("shadergen", version("shadergen"), types.TextDocumentSyncKind.Full)
        self.files = Workspace(self._publish)
        # By source, its diagnostics in any file.
        self._shown: dict[Path, list[Diagnostic]] = {}

    @cached_property
    def convert(self) -> Converter:
        return Converter(self.workspace.position_codec)

    def diagnostics_in(self, path: Path) -> list[Diagnostic]:
        every = (each for shown in self._shown.values() for each in shown)
        return list(dict.fromkeys(each for each in every if each.place and each.place.path == path))

    def _publish(self, owner: Path) -> None:
        before, documents = self._shown.pop(owner, []), self.files.documents
        touched = {each.place.path for each in before if each.place} | {owner} & documents.keys()
        if source := self.files.sources.get(owner):
            own = documents.get(owner)
            found = (*(own.faults if own else ()), *source.checked.diagnostics, *source.of_targets)
            self._shown[owner] = list(placed(found, owner, own.text if own else None))
            touched |= {each.place.path for each in self._shown[owner] if each.place}
            touched |= source.checked.read & documents.keys()
        for path in touched:
            uri = self.convert.uri(path)
            known = self.workspace.text_documents.get(unquote(uri))
            converted = list(map(self.convert.diagnostic, self.diagnostics_in(path)))
            number = known.version if known else None
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, converted, number)
            )

    def take_text(self, uri: str) -> None:
        path = self.convert.path(uri)
        self.files.edit(path, self.convert.text(path, self.workspace.get_text_document(uri).source))

    async def names_at(self, asked: _Place, *, is_typing: bool = False) -> Names:
        path = self.convert.path(asked.text_document.uri)
        document = self.files.documents.get(path)
        cursor = self.convert.cursor(path, document.text if document else "", asked.position)
        index = await self.files.index_of(path, editing=cursor.line if is_typing else None)
        return Names(cursor, index, self.files.library)


server = Server()


@server.feature(types.INITIALIZED)
def _start(_: types.InitializedParams) -> None:
    server.files.start()
    of_glsl()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _open(given: types.DidOpenTextDocumentParams) -> None:
    server.take_text(given.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _change(given: types.DidChangeTextDocumentParams) -> None:
    server.take_text(given.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _save(_: types.DidSaveTextDocumentParams) -> None:
    server.files.refresh()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _change_on_disk(_: types.DidChangeWatchedFilesParams) -> None:
    server.files.refresh()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _close(given: types.DidCloseTextDocumentParams) -> None:
    server.files.close(server.convert.path(given.text_document.uri))


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(list('.@#<"/')))
async def _complete(asked: types.CompletionParams) -> types.CompletionList:
    names = await server.names_at(asked, is_typing=True)
    cursor, document = names.cursor, server.files.documents.get(names.cursor.path)
    replaced, choices = complete(names, document.project if document else Project())
    start = Place(cursor.path, cursor.line, cursor.column - replaced, replaced, cursor.whole_line)
    written = server.convert.range(start)
    include = cache(lambda name: [server.convert.edit(including(name, cursor.path, cursor.text))])

    def item(meanings: Sequence[Symbol]) -> types.CompletionItem:
        first = meanings[0]
        found = types.CompletionItem(
            first.name, kind=KINDS[first.kind][0], detail=first.signature or None
        )
        if first.kind == symbols.FILE:  # an editor would end the word at a slash or a dot
            found.text_edit = types.TextEdit(written, first.name)
        if first.comment:
            found.documentation = _markdown(describe(meanings, has_signatures=False))
        if first.include and first.name not in names.index.included:
            found.additional_text_edits = include(first.include)
        return found

    return types.CompletionList(False, list(map(item, choices)))


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(asked: types.HoverParams) -> types.Hover | None:
    meanings = [each for each in (await server.names_at(asked)).meant() if each.signature]
    return types.Hover(_markdown(describe(meanings))) if meanings else None


@server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))
async def _help_with_call(asked: types.SignatureHelpParams) -> types.SignatureHelp | None:
    names = await server.names_at(asked, is_typing=True)
    call = None if names.cursor.is_hidden else names.cursor.open_call()
    forms = [each for each in names.visible.get(call.name, ()) if each.parameters] if call else []
    if not (call and forms):
        return None
    signatures = [
        types.SignatureInformation(
            each.signature,
            _markdown(describe([each], has_signatures=False)) if each.comment else None,
            list(_parameters(each)),
        )
        for each in forms
    ]
    return types.SignatureHelp(signatures, names.likeliest(call, forms), call.argument)


def _parameters(symbol: Symbol) -> Iterator[types.ParameterInformation]:
    """Give each by its offsets, since the text of one may also be part of another."""
    end = symbol.signature.index(symbol.name) + len(symbol.name)
    for text in symbol.parameters:
        end = symbol.signature.index(text, end) + len(text)
        yield types.ParameterInformation((end - len(text), end))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
async def _define(asked: types.DefinitionParams) -> list[types.Location]:
    places = dict.fromkeys(each.place for each in (await server.names_at(asked)).meant())
    return [server.convert.location(place) for place in places if place]


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
async def _refer(asked: types.ReferenceParams) -> list[types.Location]:
    names = await server.names_at(asked)
    meanings, document = names.meant(), server.files.documents.get(names.cursor.path)
    wanted = {(each.name, each.place) for each in meanings if each.place}
    if not (wanted and document):
        return []
    indexes = [names.index]
    for path in {each.place.path for each in meanings if each.place and not each.is_local}:
        indexes += await server.files.indexes_that_read(path, document.project)
    uses = (use for index in indexes for use in index.uses)
    found = {place for place, symbol in uses if (symbol.name, symbol.place) in wanted}
    definitions = {place for _, place in wanted}
    found = found | definitions if asked.context.include_declaration else found - definitions
    return list(map(server.convert.location, sorted(found)))


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def _outline(asked: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    path = server.convert.path(asked.text_document.uri)
    every = (await server.files.index_of(path)).symbols
    own = [each for each in every if each.place and each.place.path == path and not each.is_local]
    # A gradient stands where its function does.
    shown = {each.place: each for each in own[::-1] if not each.parent}
    return [server.convert.outline(shown[place], own) for place in sorted(filter(None, shown))]


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix])
)
async def _offer_fixes(asked: types.CodeActionParams) -> list[types.CodeAction]:
    uri, lines = asked.text_document.uri, range(asked.range.start.line, asked.range.end.line + 1)
    await server.files.index_of(path := server.convert.path(uri))
    document = server.files.documents.get(path)
    return [
        types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            [server.convert.diagnostic(each)],
            is_preferred=True,
            edit=types.WorkspaceEdit({uri: list(map(server.convert.edit, edits))}),
        )
        for each in server.diagnostics_in(path)
        if document and each.place and each.place.line - 1 in lines
        for title, edits in fixes(each, document.text)
    ]


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


def serve() -> None:
    server.start_io()
