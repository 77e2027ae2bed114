"""Turn a shader into code for a CPU twin, whose language has no vectors.

Start with `scalars.py`, which splits every value into scalars. The other transforms give those
scalars a GPU's behaviour, or make them faster in one language. `grids.py` then adds the functions
that fill arrays.
"""
