"""Carry out a user's request, by joining the compiler, the runtimes and the texture files.

Start at `request.py`. `loading` turns a request into programs, which `generating` compiles for
`build`. To run one, `planning` makes a `job`, `devices` adapts that, and `execution` runs it.
"""
