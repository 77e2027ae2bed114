"""The functions that the npm package's JavaScript calls. They take and return JSON."""

import base64
import json
import os
import sys
import warnings
from pathlib import Path

from shadergen.npm import hosting
from shadergen.npm.modules import Modules, make_modules
from shadergen.support import reads
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import ShadergenError, ShaderWarning, UsageError
from shadergen.support.watching import attempt

# The other commands run shaders, or start a server or other programs.
_COMMANDS = ("build", "drop", "init", "list", "schema")


def compile_import(order: str) -> str:
    """Answer an import with its modules or its errors, and a digest of each file that it read."""
    asked = json.loads(order)
    os.chdir(root := Path(asked["root"]))  # messages name files relative to it

    def make() -> Modules:
        try:
            return make_modules(asked["source"], asked["form"], root, asked["include"])
        except OSError as error:
            raise UsageError(str(error)) from None

    while True:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ShaderWarning)
            outcome, stamps = attempt(make)
        inputs = [(path, hosting.host.digest(path)) for path in stamps]
        if not reads.changed(stamps):
            break
    said = (each.message for each in caught if isinstance(each.message, ShaderWarning))
    errors = outcome.diagnostics if isinstance(outcome, ShadergenError) else ()
    main, types, files = Modules("", "", {}) if isinstance(outcome, ShadergenError) else outcome
    answer = {
        "inputs": inputs,
        "warnings": list(dict.fromkeys(str(each.diagnostic) for each in said)),
        "errors": list(map(_described, errors)),
        "main": main,
        "types": types,
        "contents": {name: base64.b64encode(content).decode() for name, content in files.items()},
    }
    return json.dumps(answer)


def _described(diagnostic: Diagnostic) -> dict[str, object]:
    place = diagnostic.place
    where = place and {"file": str(place.path), "line": place.line, "column": place.column}
    return {"place": where, "text": str(diagnostic)}


def run_command(order: str) -> str:
    """Run the `shadergen` command in a folder, and answer with its exit status."""
    from shadergen.cli.main import commands, main

    asked = json.loads(order)
    os.chdir(asked["folder"])
    os.environ.update(asked["environment"])
    sys.argv = ["shadergen", *asked["arguments"]]
    try:
        if sys.argv[1:] and sys.argv[1] in commands.commands.keys() - _COMMANDS:
            reason = f"`{sys.argv[1]}` {hosting.NEEDS_PYTHON}; npm's has {', '.join(_COMMANDS)}"
            print(f"error: {reason}", file=sys.stderr)
            sys.exit(UsageError.exit_status)
        commands.commands = {name: commands.commands[name] for name in _COMMANDS}
        main()
    except SystemExit as ending:
        return json.dumps(int(ending.code or 0))
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return "0"
