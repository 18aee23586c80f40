"""What the Cerebras Model Zoo adds to a zoo's records: its table of models, its converters, links and layouts."""
