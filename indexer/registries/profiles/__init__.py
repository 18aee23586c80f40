"""Each library's conventions, as data."""
