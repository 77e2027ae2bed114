"""Measure shadergen side by side with its baselines, and print a table.

python -m benchmarks.run [GROUP...]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import (
    bakes,
    bundlers,
    commands,
    compiling,
    costs,
    editor,
    engines,
    files,
    games,
    godot_grids,
    gradients,
    grids,
    hosts,
    noises,
    passes,
    pictures,
    running,
    stages,
    twins,
)
from benchmarks.timing import HEADER

GROUPS = (
    *(
        bakes.cloud_noise,
        bakes.shipped_kernel,
        bakes.qt_volume,
        bakes.own_field,
        commands.bake_command,
        commands.writers,
    ),
    *(
        noises.noises,
        pictures.sky,
        pictures.volumetric,
        engines.godot,
        engines.web,
        pictures.conformance,
    ),
    stages.stage_times,
    bundlers.bundlers,
    godot_grids.godot_grids,
    *(passes.passes, files.files, files.animations),
    *(commands.compiler, commands.build_command, engines.preview),
    *(compiling.warm_compiler, compiling.build_after_edit, compiling.test_of_a_project),
    *(twins.cpp_twins, twins.js_twins, twins.gdscript_twins, games.godot_scripts),
    *(grids.cpp_grids, grids.js_grids, grids.csharp_grids),
    *(costs.noise_costs, costs.library_costs, costs.shader_costs, gradients.gradient_costs),
    *(editor.language_server, editor.probes),
    *(stages.stage_costs, running.buffer_runs),
)

if __name__ == "__main__":
    by_name = {group.__name__: group for group in GROUPS}
    if not by_name.keys() >= set(sys.argv[1:]):
        sys.exit(f"choose from {', '.join(by_name)}")
    print(hosts.context().info["GL_RENDERER"], HEADER, sep="\n\n")
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as folder:
            by_name[name](Path(folder))
