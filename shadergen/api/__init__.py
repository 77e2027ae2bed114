"""The public Python functions, one for each command. The package exports them.

Each turns its arguments into a `Request` and hands that to a lower layer. Start at `inspecting.py`.
"""
