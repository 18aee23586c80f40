"""Works out what Python code would do, without running it.

It takes the facts of each file (`source.facts`) from a `workspace` library. It gives the values that names end up with,
and a trace of what happened on the way: stores in dicts, imports, classes and errors. It knows the language and the
standard library, and nothing of registries. Each answer is Python's own, or else an `Unknown` that says why.

    machine = Machine(library)
    with machine.program("train"):
        module = machine.import_file("/project/models/__init__.py")
    module.scope.names.get("MODELS")  # a `values.Dict`
    machine.trace.stores              # each `MODELS[name] = cls`, with its place and conditions

Start with the records: `values` (what a name can hold), `guards` (conditions that cannot be decided) and `trace`.

`Machine` is one object, written as a chain of subclasses with a file for each. A layer calls those before it directly.
Python's semantics are recursive (reading an attribute may call a function, whose body reads attributes), so where a
layer needs a later one, it declares that method as abstract. In order:

    state         where the run stands: guards, calls, the budget of steps, exceptions
    gaps          items of a list that are there only under a guard
    tables        dicts, sets and namespaces, and the history of each entry
    context       what a model of a library's function may ask of the machine
    members       finding a member in a class, and binding it
    attributes    getting and setting attributes
    objects       calling, iterating and making classes
    modules       running each module once
    imports       import statements
    dependencies  installed packages, read only as far as they are needed
    displays      list, dict and set displays, comprehensions and unpacking
    expressions   all other expressions
    flow          `if`, `for` and `while`
    handlers      `try` and `with`
    calls         the bodies of functions and generators
    definitions   `def`, `class` and decorators
    statements    blocks and assignments
    machine       programs, and the questions that other packages ask

The other files are plain functions. `known` and `hierarchy` inspect values and classes; `operators`, `arithmetic` and
`printing` work on them. `stdlib/` models the standard library as `models` describes, and `overlay` lets a caller put
its own models in the place of a library's functions.
"""
