"""Read and write the files that hold pictures, volumes and animations, as NumPy arrays.

Start with `readers.py` and `writers.py`. `texels.py` converts the arrays between formats.
"""
