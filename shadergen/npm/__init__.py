"""The Python side of the npm package, which runs it under Pyodide. `npm/` has the JavaScript.

`entry.py` has what JavaScript calls, `modules.py` makes an import's modules, `hosting.py`
stands in for what Pyodide lacks, and `packing.py` prepares the snapshot that it starts from.
"""
