"""Rewrite the list of names that Godot keeps for itself, from the installed Godot's own API."""

import json
import subprocess
import tempfile
import textwrap
from pathlib import Path

from shadergen.emit.twins.reserved import GODOT_NAMES
from shadergen.run.godot_process import find_godot

# A twin is a RefCounted, and its user reaches it through a GDScript resource.
_INHERITED = ("Object", "RefCounted", "Resource", "Script", "GDScript")
_MEMBERS = ("methods", "properties", "signals", "constants", "enums")


def engine_api() -> dict:
    with tempfile.TemporaryDirectory() as folder:
        command = [find_godot(), "--headless", "--dump-extension-api"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return json.loads(Path(folder, "extension_api.json").read_bytes())


def names_in(api: dict) -> set[str]:
    named = [*api["classes"], *api["builtin_classes"], *api["singletons"], *api["global_enums"]]
    for inherited in (each for each in api["classes"] if each["name"] in _INHERITED):
        named += (member for kind in _MEMBERS for member in inherited.get(kind, ()))
        named += (value for enum in inherited.get("enums", ()) for value in enum["values"])
    return {each["name"] for each in named if each["name"].isidentifier()}


if __name__ == "__main__":
    text = textwrap.fill(" ".join(sorted(names_in(engine_api()))), 100)
    GODOT_NAMES.write_text(f"{text}\n", encoding="utf-8")
