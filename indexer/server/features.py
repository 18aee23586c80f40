"""The answers to the editor's questions about a place, in the protocol's terms."""

from indexer.constructors.binding import Offer
from indexer.editor.analysis import Analysis
from indexer.editor.completing import complete
from indexer.editor.definitions import definitions, describe_name, describe_parameter, locate_registration
from indexer.editor.fixes import quick_fixes
from indexer.editor.pointing import PointedName, pointed_at
from indexer.frameworks.protocol import Meaning
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Finding, Location
from indexer.query.search import search
from indexer.render import hover as hover_text
from indexer.render.terminal import printable
from indexer.server.capabilities import takes_quick_fixes
from indexer.server.connection import Connection
from indexer.server.messages import CodeActionParams, InitializeParams, PositionParams, SymbolParams
from indexer.server.positions import PositionConverter
from indexer.server.publishing import diagnostic

_MAX_SYMBOLS = 50
_MAX_QUERY_LENGTH = 100
"""`search` refuses a long text, and an editor sends whatever is selected."""

# The protocol's numbers for the icons.
_COMPLETION_OF_FIELD = 5
_COMPLETION_OF_CLASS = 7
_SYMBOL_OF_CLASS = 5


@dataclass(frozen=True)
class Asking:
    """What one request is answered from."""

    analysis: Analysis
    positions: PositionConverter
    client: InitializeParams
    connection: Connection

    def place(self, params: PositionParams) -> Location | None:
        """Return the cursor's location in the analysed text."""
        return self.positions.place(params.text_document.uri, params.position)


def definition(asking: Asking, params: PositionParams) -> Json:
    at = asking.place(params)
    pointed = pointed_at(asking.analysis, at) if at else None
    if pointed is None:
        return None
    return [asking.positions.location(place) for place in definitions(asking.analysis, pointed)]


def hover(asking: Asking, params: PositionParams) -> Json:
    at = asking.place(params)
    pointed = pointed_at(asking.analysis, at) if at else None
    if isinstance(pointed, Offer):
        pointed = describe_parameter(pointed)
    if isinstance(pointed, Meaning):
        text = hover_text.of_word(pointed.summary or pointed.word, pointed.details)
    elif pointed and (answer := describe_name(asking.analysis, pointed)):
        text = hover_text.of_name(answer)
    else:
        return None
    if asking.client.listed("text_document.hover.content_format")[:1] == ["markdown"]:
        return {"contents": {"kind": "markdown", "value": hover_text.fenced(text)}}
    return {"contents": {"kind": "plaintext", "value": text}}


def completion(asking: Asking, params: PositionParams) -> Json:
    positions = asking.positions
    cursor = positions.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return None
    completions = complete(asking.analysis, positions.shown(cursor.file), cursor)
    replaced = positions.shown_location(completions.start, completions.length)["range"]
    items = []
    for rank, choice in enumerate(completions.choices):
        if isinstance(choice, PointedName):
            item = {"label": choice.text, "kind": _COMPLETION_OF_CLASS, "detail": choice.registry}
        else:
            item = {"label": choice.word, "kind": _COMPLETION_OF_FIELD, "detail": printable(choice.summary)}
            item["documentation"] = choice.details.strip()  # a bare string is plain text to every client
        item["sortText"] = f"{rank:06}"
        item["textEdit"] = {"range": replaced, "newText": item["label"]}
        items.append(item)
    return {"isIncomplete": False, "items": items}


def code_actions(asking: Asking, params: CodeActionParams) -> Json:
    uri = params.text_document.uri
    start = asking.positions.place(uri, params.range.start)
    end = asking.positions.place(uri, params.range.end)
    if not (start and end and takes_quick_fixes(asking.client)):
        return None
    asking.analysis.settle(start.file)
    actions = []
    for finding in asking.analysis.findings():
        if finding.file == start.file and start.line <= finding.line <= end.line:
            actions += _actions_for(asking.positions, finding)
    return actions


def _actions_for(positions: PositionConverter, finding: Finding) -> list[Json]:
    at = Location(finding.file, finding.line)
    if not positions.is_still_shown(at):
        return []
    actions = []
    for rank, fix in enumerate(quick_fixes(finding, positions.line(at))):
        replaced = positions.location(fix.at, len(fix.written))
        action = {
            "title": f"Change to {fix.replacement!r}",
            "kind": "quickfix",
            "diagnostics": [diagnostic(positions, finding)],
            "isPreferred": rank == 0,
            "edit": {"changes": {replaced["uri"]: [{"range": replaced["range"], "newText": fix.replacement}]}},
        }
        actions.append(action)
    return actions


def symbols(asking: Asking, params: SymbolParams) -> Json:
    index = asking.analysis.index
    query = params.query[:_MAX_QUERY_LENGTH]
    records = list(index.own)
    if query.strip(" _-"):
        records = []
        for hit in search(index, query):
            records += index.named(hit["name"], hit["kind"])
    found = []
    for record in records[:_MAX_SYMBOLS]:
        if place := locate_registration(asking.analysis, record):
            symbol = {"name": record.name, "kind": _SYMBOL_OF_CLASS, "containerName": record.kind}
            found.append({**symbol, "location": asking.positions.location(place)})
    return found
