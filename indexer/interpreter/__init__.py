"""Python, and nothing else: follows modules as importing would, over values that are known or unknown."""
