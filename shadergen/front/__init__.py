"""The front end: it turns source text into a typed tree and an interface, and knows no target.

Start at `program.py`, which runs the steps in order: `loader`, `lexer`, `preprocessor`, `parser`
and `checker`. Then `dialects/` describes the entry point, and `uniforms` the parameters.
"""
