"""The import graph: what loads, and which registrations can clash."""
