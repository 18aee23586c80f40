"""Takes a tree through every stage, from settings to lockfile and findings."""
