"""The output formats: it takes in answers and findings, and gives text for a terminal, a browser or a CI service.

Nothing here reads source or decides anything. Names and docstrings come from code that we do not trust, so each format
escapes them: they must stay text in a terminal, in HTML, Markdown, DOT and Mermaid, and in CI's annotations.

Start at `findings.py` for what `check` prints, or at `describe.py`. `terminal.py` has the pieces that all text for a
terminal is made of, and `catalogue.py` builds the page from the scripts in `assets/`.
"""
