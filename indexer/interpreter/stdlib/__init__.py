"""What the interpreter knows of the standard library: models of its functions, one file for a module or a type."""
