"""Builds the zoo: its registrations, its scripts and its records."""
