"""Which files there are, what they are called as modules, and which of them an import means.

It takes the roots to index and the path of an environment. It gives a `Library`, through which every later stage
reads a file's bytes, sketch or facts, and a `Finder` of imports. Start with `library.py`, and `readable_files.py`
under it.

- The tree: `listing` finds its files (through `git`), `tree` takes a snapshot, `naming` gives the module names, and
  `roles` tells tests and projects apart. `disk` holds all other reading to `--tracked`.
- The dependencies: `activation` finds the user's environment, `installations` and `site_packages` work out its import
  path, and `environment` finds a module on it.
- Saving work: `parsing` asks the workers only for what `cache` lacks, and `validation` puts one question off.
  `contents`, `notes` and `walks` record how much of each file a run looked at, and its `footprint` then tells
  whether the result outlives an edit.
"""
