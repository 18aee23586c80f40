"""Which files there are, what they are called as modules, and what is cached of them."""
