"""Facts about a program, which transforms and printers ask for. Nothing here changes the tree.

Each file answers one question. `effects.py` and `flow.py` are the most used, and good to start with.
"""
