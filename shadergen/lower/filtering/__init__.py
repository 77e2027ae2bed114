"""Fade detail that is finer than a pixel to its mean, and widen edges to a pixel.

Start with `roots.py`, the transforms, and `spreads.py`, which says what is known of a value.
"""
