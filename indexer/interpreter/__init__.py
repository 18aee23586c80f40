"""Follows Python code without running it. It knows the language and the standard library, and no registry.

Read values, guards, state and tables first. `Machine` is then built in layers, each a subclass of the one before:
context, attributes, objects, imports, dependencies, expressions, flow, handlers, calls, definitions, statements,
machine. What the standard library does is in stdlib, written as models describes. What happened is in the trace.
"""
