"""Join a source's interface to a stage: its entry point, colours, defaults and initialisers.

Start with `joining.py`, which adds the function that a target's wrapper calls.
"""
