"""Read shadergen.toml, and check the sources, settings and outputs that a user names.

Start with `Project` in `model.py`. `file.py` finds and reads the file, and `keys.py` has its keys.
"""
