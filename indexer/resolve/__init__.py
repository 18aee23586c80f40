"""Works out what importing would do, from facts alone.

Statements are followed in order over a model of their values. A value is known, or unknown with the reason.
"""
