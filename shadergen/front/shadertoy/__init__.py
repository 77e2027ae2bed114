"""The reader of Shadertoy's JSON, as the site exports it or its API returns it.

Start at `export.py`, which compiles the tabs; `document.py` finds them in the JSON.
"""
