"""Output formats. Text from indexed code stays text in each of them."""
