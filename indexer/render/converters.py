"""The text of `converters`."""

from indexer.query.answers import Answer
from indexer.render.outline import short
from indexer.render.terminal import printable, table


def listing(rows: list[Answer]) -> list[str]:
    return table([(row["model"], short(row["target"]), sides(row["formats"])) for row in rows])


def sides(formats: list[list[str]]) -> str:
    """Return the formats between which a converter goes, as in `hf <-> cs-2.0, cs-2.1`."""
    return " <-> ".join(", ".join(side) for side in formats) or "(formats unknown)"


def chains(steps_of_each_model: list[list[Answer]]) -> list[str]:
    """Return a row for each step. Models that have the same chain share its rows."""
    models_by_chain: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for steps in steps_of_each_model:
        chain = tuple((step["target"], f"{step['from']} -> {step['to']}") for step in steps)
        models_by_chain.setdefault(chain, []).append(steps[0]["model"])
    rows = []
    for chain, models in models_by_chain.items():
        heading = ", ".join(models)
        for target, direction in chain:
            rows.append((heading, short(target), direction))
            heading = ""
    return table(rows)


def commands(steps: list[Answer]) -> list[str]:
    """Return the commands that make one chain's conversions, or nothing if they are not known."""
    if not all("command" in step for step in steps):
        return []
    heading = "To convert, run:" if len(steps) == 1 else "To convert, run each on the files that the one before writes:"
    return ["", heading, *(f"  {printable(step['command'])}" for step in steps)]
