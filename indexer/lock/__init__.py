"""The lockfile: its records, its bytes, and the index that is read from it."""
