"""The graph of a zoo: how it is assembled, and what can be learnt by walking or comparing it."""
