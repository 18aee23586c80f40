"""Tells which script runs with which arguments."""
