"""Answers why, usages, impact, defaults and new from the sources."""
