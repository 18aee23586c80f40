"""Gathers the places that use a registered name, from every kind of file, and hands them to the checker.

It takes a `Zoo`, and gives `Uses`: for any file, what that file names, and the faults and doubts that follow.
Start at `gathering.py`. It asks a *source* for each kind of file. Each framework brings its own, and these serve all:

- `data.py`, for YAML, JSON and TOML. It is helped by `data_files.py` (which files), `broken_files.py` (those that do
  not load), `scripts.py` (which script asks for a name), and `data_checker.py` with `key_changes.py` (keys that code
  adds or removes on the way).
- `overrides.py` and `code_paths.py`, for the names and the paths of configs that Python code spells out.
- `commands.py`, for shell scripts and documents. `launch_check.py` judges each command.
- `library_calls.py`, for the calls that ask an installed library for a name.
- `entry_points.py`, for `pyproject.toml`.
"""
