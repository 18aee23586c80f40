"""`urllib.parse`, by which a library takes a name such as `hub:owner/model` apart."""

from urllib.parse import urlsplit

from indexer.interpreter.context import Context
from indexer.interpreter.models import model
from indexer.interpreter.values import External, Instance, Value


@model("urllib.parse.urlsplit")
def _split(context: Context, url: str) -> Value:
    try:
        parts = urlsplit(url)
    except ValueError:
        return context.fail("ValueError", "it is no URL")
    attributes = context.new_dict(is_namespace=True)
    attributes.entries.update(parts._asdict().items())
    return Instance(External("urllib.parse.SplitResult"), [], {}, attributes)
