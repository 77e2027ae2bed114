"""Read and write the files that hold pictures, volumes and animations, as NumPy arrays.

Start with `read_file` in readers.py and `write_slabs` in writers.py. texels.py converts arrays.
"""
