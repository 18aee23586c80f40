"""Answers questions about a place in a buffer."""
