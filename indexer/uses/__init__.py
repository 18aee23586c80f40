"""Gathers the uses of names from every kind of file."""
