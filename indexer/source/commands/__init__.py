"""The commands that a file holds, as a shell would split them. No shell is asked, and nothing is run.

It takes the bytes of a shell script, a Slurm file, a Makefile, a document or a notebook, and gives its commands, each
word with the place where it is written. Start at `records.py`, and then `reading.py`.

    snippets.py        the code blocks of Markdown and reStructuredText
    makefiles.py       the recipes and the variables of a Makefile
    notebook_lines.py  the lines of a notebook that are for a shell
    shell.py           goes through tree-sitter's parse of one snippet, with its variables and its directory
    expanding.py       what one word comes to
"""
