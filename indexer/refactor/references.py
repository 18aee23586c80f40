"""Makes the list of places that mean one registration. `usages` shows it, and `rename` edits it."""

from indexer.explain.names import Sources
from indexer.explain.usages import files_spelling
from indexer.plumbing.dataclass import dataclass
from indexer.refactor.asking import add_uses
from indexer.refactor.identifiers import IdentifierSearch
from indexer.refactor.leftovers import LeftoverSearch, unreadable_files
from indexer.refactor.origins import OriginSearch, Renamed
from indexer.refactor.python import PythonFiles
from indexer.refactor.records import PlaceSurvey, Reference, Unfollowed
from indexer.refactor.spelling import Spellings
from indexer.registries.ledger import Entry


@dataclass(frozen=True)
class References:
    renamed: Renamed
    found: list[Reference]
    unfollowed: list[Unfollowed]
    spellings: Spellings


def find_references(sources: Sources, entry: Entry) -> References:
    """Return the places, in reading order. Each search leaves alone what an earlier one has settled."""
    files, problems = files_spelling(sources.zoo, sources.uses, entry.name)
    spellings = Spellings(files, entry.name)
    python = PythonFiles(spellings)
    survey = PlaceSurvey()

    renamed = OriginSearch(sources.zoo, spellings, python, survey).find(entry)
    add_uses(survey, sources.uses, spellings, renamed)
    if renamed.definition:
        IdentifierSearch(sources.zoo, renamed.definition, spellings, python).add_to(survey)
    LeftoverSearch(sources.uses, renamed, spellings, python).add_to(survey)

    unfollowed = [*survey.unfollowed.values(), *unreadable_files(problems)]
    return References(renamed, sorted(survey.references.values()), sorted(unfollowed), spellings)
