"""The Cerebras Model Zoo: its table, converters, params files and links."""
