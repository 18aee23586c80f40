"""YAML, JSON and TOML configs: their bases, and the places in them that name a component."""
