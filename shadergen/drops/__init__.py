"""Write a drop: the folder of shaders, textures and glue that goes into an engine's project.

Start at `write_drop` in `engines.py`. Each engine is a module here that defines `ENGINE`, and
`web.py`, `programs.py` and `hlsl.py` have what several of them share. `overviews.py` writes the
README and the example, and `folder.py` puts it all in place.
"""
