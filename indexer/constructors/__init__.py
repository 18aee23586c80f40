"""Tells whether a class takes the keys that a config gives it, and which other components it builds in turn.

It takes a `Use` (a name with its arguments) and a `Catalogue`, which says what the name stands for. It gives faults,
doubts, and the further uses that the constructor makes:

    model = dict(type="Detector", backbone=dict(type="ResNet", depht=50))

Following `Detector.__init__` shows that `backbone` goes to `MODELS.build`, and following `ResNet.__init__` shows that
it takes no `depht`. Nothing is run: the constructor's statements are walked with the config's values in hand.

Start at `uses.py` for the records, then `checker.py`. The walk is four classes, each built on the last: `branching.py`
(ways that cannot be told apart), `walking.py` (statements and expressions), `objects.py` (attributes and methods) and
`construction.py` (calls). `code.py` is their only contact with the interpreter.

A `machine` is an instance of the interpreter. It is a `Simulation` if it also keeps a ledger of registrations.
"""
