"""Finds a tree's registries, and what is registered in them.

It takes the tree's files and the profiles that apply, has the interpreter run the tree's programs, and gives a
`Ledger` with one `Entry` for each registration. Start with `ledger.py`; `zoo/reading.py` calls the rest in order.

1. Which files may register? `candidates.py`, on `reach.py` and `bindings.py`.
2. `startup.py` runs them, as the library's own start-up would.
3. A registration gets into the ledger in one of two ways.
   - A profile (`profiles/`) knows the function that is called. `registrars.py` recognises it while the code runs,
     `hooks.py` runs its source to see whether that agrees, and `registering.py` makes the entries.
   - No profile does. Afterwards `discovery.py` finds the dicts that were filled with components, and `tables.py` turns
     the stores into them into entries.
4. `targets.py` resolves the targets that were given as text, `repeats.py` finds what a repeated name does, and
   `declarations.py` applies the team's settings.

A *registrar* is a function, method or decorator that registers. A *component* is what it registers: a class, a
function or a dotted path. A *kind* is one table of names in a registry, such as `model`.
"""
