"""Tells whether a class takes the keys that a config gives it."""
