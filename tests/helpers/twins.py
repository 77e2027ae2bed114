"""Hold twins to their toolchains' strictest settings."""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from shadergen.run.godot_process import launch, read_until
from tests.helpers.sources import ROOT

TWINS = ("cpp", "js", "csharp", "gdscript")
GXX = ("g++", "-std=c++17", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror")
TSC = (
    ROOT / "tests/node_modules/.bin/tsc",
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
)
# Godot makes errors of all that it warns of by default, and of what it has no type for.
_GODOT_WARNINGS = """unassigned_variable unassigned_variable_op_assign unused_variable
    unused_local_constant unused_private_class_variable unused_parameter shadowed_variable
    shadowed_variable_base_class shadowed_global_identifier unreachable_code standalone_expression
    standalone_ternary incompatible_ternary untyped_declaration unsafe_void_return integer_division
    narrowing_conversion int_as_enum_without_cast confusable_identifier confusable_local_declaration
    confusable_local_usage static_called_on_instance native_method_override""".split()
STRICT_GODOT = "config_version=5\n[debug]\n" + "".join(
    f"gdscript/warnings/{name}=2\n" for name in _GODOT_WARNINGS
)
_LOAD_ALL = """extends SceneTree
func _initialize() -> void:
	for path: String in DirAccess.get_files_at("res://"):
		if path.begins_with("twin") and path.ends_with(".gd"):
			load("res://" + path)
	printerr("@end")
	quit()
"""


def run(*command, **options):
    """What it prints; it must succeed."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def godot_says(folder, script):
    """What the script writes to standard error before "@end". Any warning fails it."""
    Path(folder, "project.godot").write_text(STRICT_GODOT)
    Path(folder, "main.gd").write_text(script)
    with launch(Path(folder).resolve(), "main.gd", headless=True) as godot:
        return read_until("@end", godot.read_line, 120)[:-1]


def require_no_warnings(shaders):
    """Each compiler starts once, so the shaders' names must differ."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(3) as pool:
        files = {twin: [] for twin in TWINS}
        for number, shader in enumerate(shaders):
            is_typed = shader.target == "js"
            path = Path(
                folder, f"twin{number}{'.d.ts' if is_typed else Path(shader.file_name).suffix}"
            )
            path.write_text(shader.types if is_typed else shader.code, "utf-8")
            files[shader.target].append(path)
        included = (f"-include{path}" for path in files["cpp"])
        commands = {
            "cpp": (
                *GXX,
                "-fkeep-inline-functions",
                *included,
                "-c",
                "-xc++",
                "/dev/null",
                "-o",
                f"{folder}/all.o",
            ),
            "csharp": (
                "mcs",
                "-warnaserror",
                "-nowarn:162,429,1718",
                "-t:library",
                *files["csharp"],
            ),
            "js": (*TSC, *files["js"]),
        }
        checks = [pool.submit(run, *command) for twin, command in commands.items() if files[twin]]
        assert godot_says(folder, _LOAD_ALL) == []
        for check in checks:
            check.result()
