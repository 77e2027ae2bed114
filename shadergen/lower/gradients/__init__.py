"""Write the functions that `@gradient` promises, by forward-mode differentiation.

Start with `promises.py`, the transform, and `functions.py`, which writes one function.
`tangents.py` explains how a value's derivatives are stored.
"""
