"""Finds every place where a registered name is written, and changes it."""
