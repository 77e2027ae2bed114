"""The typed tree and the interface: what the front end makes and all later layers read.

Start with `tree.py`, which defines the nodes. `nodes.py` builds them and `traversal.py` walks them.
`builtins.py` is the table of built-in functions, and `interface.py` describes a source to its host.
"""
