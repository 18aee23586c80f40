"""Finds source files and reads each into plain facts. Nothing here runs the code that it reads."""
