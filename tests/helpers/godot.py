"""Have a script draw a list of jobs in Godot."""

import json

import numpy as np

from shadergen.run.godot_process import launch


def draw_jobs(project, script, jobs, renderer, *further):
    """By the keys of `jobs`: [y, x, rgba]. The script reads jobs.json, and writes floats."""
    listed = [{"output": str(project / f"{n}.out"), **job} for n, job in enumerate(jobs.values())]
    (project / "jobs.json").write_text(json.dumps(listed))
    arguments = ["--fixed-fps", "100", *further, "--", str(project / "jobs.json")]
    with launch(project, script, headless=False, renderer=renderer, arguments=arguments) as godot:
        while (line := godot.read_line(300)) != "@done":
            assert line is not None and "ERROR" not in line, (line, godot.read_line(5))
    return {
        key: np.fromfile(job["output"], "<f4").reshape(*job["size"][::-1], 4)
        for key, job in zip(jobs, listed, strict=True)
    }
