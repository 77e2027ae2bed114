"""`shadergen test`, which compares what each target draws with a stored result, the golden.

Start at `suite.py`. It finds the `cases`, has `drawing` run them and `judge` compare them, and
reports the `results` with `advice`, also as an HTML `page`.
"""
