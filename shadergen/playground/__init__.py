"""Serve the live preview, whose page is in templates/pages/playground.

Start with the routes in `server.py`. `sources.py` turns what the user has chosen on the page into a
request. From that, `studio.py` makes what the page draws, `keeping.py` what the user copies, and
`measuring.py` and `textures.py` what needs a runtime. `turns.py` keeps their threads apart.
"""
