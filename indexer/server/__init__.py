"""The language server: LSP 3.17 on standard input and output.

It takes an editor's messages, and gives findings and answers. It decides nothing about the zoo: `editor` does that.
Start with `serving.py`, whose loop takes one message at a time, and between messages lets `session.py` do its work.

`connection`, `messages` and `capabilities` are the wire. `notifications` keeps the open `documents` and `notebooks` up
to date, and `positions` converts the editor's positions, in its `units`, to ours and back. `reading` reads the zoo in
the background, and `garbage` frees what that replaces. `checking` goes through the files, `publishing` and
`progress` send what nobody asked for, and `features` and `names` answer requests.
"""
