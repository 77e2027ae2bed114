"""The printers of the CPU twins. They print functions of scalars, and facades with a host's types.

Start with `base.py`, which they share, and `cpp.py`, the simplest one.
"""
