"""The version of zoo-index."""

VERSION = "0.1.0"
