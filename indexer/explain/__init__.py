"""Answers the questions that need the sources, and not only the lockfile: `why`, `usages`, `impact` and `new`.

It takes a `Zoo` with its `Uses`, and what the user typed. It gives records or JSON, from which `indexer.render` makes
text. It reports no findings: that is for `indexer.checks`.

Start at `names.py`, which reads the sources and finds what a name means. Each command then has a file: `why.py`,
`usages.py`, `impact.py`, and `starters.py` for `new`. `launches.py` finds the commands that name something.
"""
