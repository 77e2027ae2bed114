"""Take a source through the front end, the transforms and a printer to one target's shader.

Start with `driver.py`, which calls each of those. `pipeline.py` has the order of the transforms,
and `targets/` has one record for each target.
"""
