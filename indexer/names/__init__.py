"""Tells whether a name is registered, for one program."""
