"""The advice for an unknown key never tells the user to drop a setting that another key would take."""

import pytest
from kit import TABLE_ZOO, write

MODEL = "zoo/models/big/model.py"
MANY_FIELDS = "".join(f"\n            option_{letter}: int = 0" for letter in "abcdefghijk")


@pytest.mark.parametrize(
    ("fields", "keys", "advice"),
    [
        ("", "num_attention_heads: 2", "did you mean 'num_heads'?"),
        ("", "num_attention_heads: 2, num_heads: 2", "it also takes width"),
        ("", "depth: 2, num_heads: 2, width: 2", "every key that it takes is set already, so remove this one"),
        (MANY_FIELDS, "depth: 2", "`zoo-index describe zoo.models.big.model.BigConfig` lists the keys"),
    ],
    ids=["likely key", "likely key is set", "nothing left", "many keys"],
)
def test_the_likely_key_or_the_list_is_offered(fields, keys, advice, cli, index):
    source = TABLE_ZOO[MODEL].replace(
        'name: Literal["big"]', f'name: Literal["big"]\n            num_heads: int = 1{fields}'
    )
    write(TABLE_ZOO | {MODEL: source, "params.yaml": f"model: {{name: big, {keys}}}\n"})
    index("zoo")
    (finding,) = cli("validate", "params.yaml", "--format", "json").json
    assert finding["message"].endswith(f"; {advice}")
