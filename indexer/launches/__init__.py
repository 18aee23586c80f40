"""Tells which script is run with which config.

It takes the tree's scripts, shell scripts and READMEs, and gives `Launches`, which the checks of configs ask. Start at
`pairing.py`. `commands.py` reads shell and Markdown, and `calling.py` tells what a script's code leads to.
"""
