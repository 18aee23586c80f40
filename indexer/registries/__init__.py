"""From what the interpreter saw to registries, registrations and programs."""
