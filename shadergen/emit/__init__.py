"""Print a lowered tree as a shader's text, and describe it in the reflection data.

Start with `printer.py`, the base of every language's printer, and `glsl.py`, the simplest one.
`namer.py` chooses the final names.
"""
