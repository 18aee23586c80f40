"""One file's bytes to plain facts: Python through LibCST, and YAML."""
