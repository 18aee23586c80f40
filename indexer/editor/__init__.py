"""Answers questions about a place in a file that is being edited, and keeps the findings up to date.

It takes a request and the editor's unsaved texts. It gives findings, definitions, descriptions and completions, in our
own locations: it knows nothing of the protocol. Start with `analysis.py`, which is one reading of the zoo.

`overlay` lays the `texts` over the files on disk, and `environment` picks the installed packages. `kept` has the
findings that the cache already holds, `backlog` checks the files one at a time, and `patching` takes an edit to a
function without a new reading, at some cost in `freshness`.

`pointing` says what is written at a place, `definitions` where that is defined, `completing` what may be written
there, and `fixes` how to mend a finding.

A *site* is a numbered place in a file's facts. The *ledger* is all the registrations that have been read.
The *trace* is what the interpreter saw happen.
"""
