"""Finds the code that looks names up in registries, and where each of those names comes from."""
