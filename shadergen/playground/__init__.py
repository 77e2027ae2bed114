"""Serve the live preview, whose page is in templates/pages/playground.

Start with the routes in `server.py`. `studio.py` answers most of them, and `textures.py` the rest.
"""
