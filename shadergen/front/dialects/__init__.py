"""The dialects: the kinds of entry point that a source can have, each described as an Interface.

Start at `dialect.py`, which says what a dialect is; `choice.py` picks the one that a source uses.
"""
