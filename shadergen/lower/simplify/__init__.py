"""The simplifier, which removes what need not be computed when the shader runs.

Start with `rules.py`, the rewrite rules for one expression. `propagation.py` applies them along a
function, and `specialising.py` across calls. The other files remove what that leaves unused.
"""
