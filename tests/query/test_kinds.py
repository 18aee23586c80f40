"""Any kind is first class, however its registry spells it."""

import pytest

from indexer.lock.kinds import in_words


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("models", "model"),
        ("arch_registry", "arch"),
        ("META_ARCH_REGISTRY", "meta arch"),
        ("DatasetCatalog", "dataset"),
        ("_REGISTERED_POLICIES", "policy"),
        ("lr_scheduler", "lr scheduler"),
        ("loss", "loss"),
        ("losses", "loss"),
        ("bboxes", "bbox"),
        ("caches", "cache"),
        ("corpus", "corpus"),
        ("registry", "registry"),
        ("_", "_"),
    ],
)
def test_a_kind_reads_as_words(kind, words):
    assert in_words(kind) == words
