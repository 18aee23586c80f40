"""The language server: LSP 3.17 on standard input and output.

It takes an editor's messages, and gives findings and answers. It decides nothing about the zoo: `editor` does that.
Start with `serving.py`, whose loop takes one message at a time, and between messages lets `session.py` do its work.

`connection` and `messages` are the wire. `documents` holds what the editor has open, and `positions` converts between
the editor's positions and ours. `publishing` and `progress` send what nobody asked for; `features` and `names` answer.
"""
