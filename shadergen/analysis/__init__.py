"""Facts about a program, which transforms and printers ask for. Nothing here changes the tree.

Each file answers one question. Start with `effects.py` and `flow.py`, which are used most.
"""
