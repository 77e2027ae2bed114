"""The language server: the compiler's errors and its knowledge of names, in any editor.

Start with `server.py`, which speaks the protocol. `workspace.py` has the open files checked, in
child processes that run `checking.py`. Those return plain records, in `symbols.py`, from which
`completion.py` and `lookup.py` answer without waiting for the compiler.
"""
