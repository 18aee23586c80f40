"""Hydra's configs."""
