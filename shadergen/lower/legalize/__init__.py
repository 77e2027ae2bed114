"""Replace what a target's language lacks, or leaves undefined, with what it has.

Each file handles one kind of construct, and its docstring shows a line before and after. Start with
`stores.py`, a short one.
"""
