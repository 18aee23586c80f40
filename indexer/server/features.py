"""The answer to each of the editor's requests about a file."""

from lsprotocol import types as lsp

from indexer.editor import completing, pointing
from indexer.editor.pointing import Key, Name
from indexer.query.search import search
from indexer.render import hover as hovers
from indexer.server.diagnostics import quick_fixes
from indexer.server.texts import Texts

_MAX_SYMBOLS = 50


def definition(texts: Texts, path: str, params: lsp.DefinitionParams) -> list[lsp.Location] | None:
    pointed = pointing.pointed_at(texts.analysis, texts.place(path, params.position))
    return [texts.location(place) for place in pointing.definitions(texts.analysis, pointed)] if pointed else None


def hover(texts: Texts, path: str, params: lsp.HoverParams) -> lsp.Hover | None:
    pointed = pointing.pointed_at(texts.analysis, texts.place(path, params.position))
    if isinstance(pointed, Key):
        text = hovers.of_key(
            pointed.text, hovers.declaration(pointed.type, pointed.default), pointed.doc, pointed.target
        )
    elif pointed and (answer := pointing.described(texts.analysis, pointed)):
        text = hovers.of_name(answer)
    else:
        return None
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text))


def completion(texts: Texts, path: str, params: lsp.CompletionParams) -> lsp.CompletionList:
    lines, at = texts.shown(path), texts.cursor(path, params.position)
    span = texts.span(path, at.line - 1, *completing.word_around(lines[at.line - 1], at.column - 1))
    items = []
    for rank, choice in enumerate(completing.choices(texts.analysis, lines, at)):
        item = lsp.CompletionItem(choice.text, text_edit=lsp.TextEdit(span, choice.text))
        if isinstance(choice, Name):
            item.kind, item.detail = lsp.CompletionItemKind.Class, choice.registry
        else:
            item.kind, item.documentation = lsp.CompletionItemKind.Field, choice.doc or None
            item.detail = choice.text + hovers.declaration(choice.type, choice.default)
            item.sort_text = f"{int(choice.default is not None)}{rank:04}"  # those that are required lead
        items.append(item)
    return lsp.CompletionList(False, items)


def code_actions(texts: Texts, path: str, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    first, last = (texts.place(path, position).line for position in (params.range.start, params.range.end))
    found = (it for it in texts.analysis.findings() if it.file == path and first <= it.line <= last)
    return [action for finding in found for action in quick_fixes(texts, finding)]


def symbols(texts: Texts, query: str) -> list[lsp.SymbolInformation]:
    index = texts.analysis.index
    entries = index.own
    if query.strip(" _-"):
        entries = [entry for hit in search(index, query) for entry in index.named(hit["name"], hit["kind"])]
    found = []
    for entry in entries[:_MAX_SYMBOLS]:
        if place := pointing.locate_registration(texts.analysis, entry):
            location = texts.location(place)
            found.append(lsp.SymbolInformation(location, entry.name, lsp.SymbolKind.Class, container_name=entry.kind))
    return found
