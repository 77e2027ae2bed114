"""Work round faults of Mesa's software drivers, and expose values that a run would hide.

Only shadergen's own runs get this code; none of it reaches a built file. Start with
`compile/variant.py`, which lists what a run can ask for.
"""
