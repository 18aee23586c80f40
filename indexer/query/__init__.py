"""Answers from a lockfile alone."""
