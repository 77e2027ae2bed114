"""Turn a shader into one that draws the values which one of its pixels computes, for `probe`.

Start with `sheet.py`. `recording.py` adds a note after each value, `sites.py` describes those
places, and `fragments.py` makes a picture of one pixel of a mesh, so that it can be traced too.
"""
