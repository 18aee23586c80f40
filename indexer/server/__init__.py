"""The language server. It turns the protocol's messages into questions for `pipeline`, and decides nothing."""
