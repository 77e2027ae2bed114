"""The transforms: functions from one tree to another that computes the same values.

Start with `compile/pipeline.py`, which lists them in the order in which they run.

    entry/          joins a source's entry point to a stage
    filtering/      fades detail that is finer than a pixel
    gradients/      writes the functions that `@gradient` promises
    legalize/       replaces what a target lacks
    simplify/       removes what need not be computed
    cpu/            splits vectors into scalars and writes grids, for the CPU twins
    tracing/        draws the values that one pixel computes, for `probe`
    driver_faults/  works round software drivers, in runs only

`abilities.py` is the record in which a target states what it can do. `helpers.py` lets a transform
add code that is written in GLSL.
"""
