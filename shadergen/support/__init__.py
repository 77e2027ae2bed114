"""What every layer needs: errors, limits, files, child processes, and tables such as `formats`.

The modules stand alone. Start at `errors.py` and `diagnostics.py`, which nearly all code uses.
"""
