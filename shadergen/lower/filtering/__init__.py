"""Fade detail that is finer than a pixel to its mean, and widen edges to a pixel.

Start with `roots.py`, the transforms, and `spreads.py`, which says what is known of a value.

`patterns.py` and `branches.py` first bring the source into forms that can be filtered. `demands.py`
finds what has to be known of each variable, and `bodies.py` writes the filtered functions. It takes
each operation to the table in `operations.py`, whose rules are in the other files.
"""
