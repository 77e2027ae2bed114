"""Validators and runtimes, which see only a shader's text and its reflection data.

Start at `draws.py` for what they are asked to do. `runtimes.py` and `validation.py` list them.
"""
