"""Knows what installed libraries register, and what their lookups say to a name.

It takes the environment and the machine that has run a tree. It enters each library's names in that machine's ledger,
and answers questions such as "what does `library.create("net50.tag")` do?".

A library never runs in the tree's machine. It runs once in one of its own (`survey.py`), and what that leaves behind is
kept by the digests of the files that were read (`keeping.py`). A lookup is then followed in a third machine, which runs
only the modules on its way and gets their dicts filled from what was kept (`asking.py`, `tables.py`). Which
functions are lookups is found by trying them (`candidates.py`, `trials.py`).

Start with `service.py`, which is all that other packages use, and `records.py`.

The *ledger* is all the registrations that have been read.
A registry's *holder* is the object, class or dict by which users know it.
"""
