"""What a class accepts: signatures, docstrings, dataclasses and pydantic."""
