"""The `shadergen` command: a thin layer over the Python API."""

import gc
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import click

import shadergen
from shadergen.cli import completion, options, printing
from shadergen.compile.targets import USUAL_TARGETS
from shadergen.project.model import ENGINE_NAMES
from shadergen.support.contents import FIELD, PICTURE
from shadergen.support.errors import MissingToolError, ShadergenError, ShaderWarning
from shadergen.support.formats import MAPS
from shadergen.support.paths import display

_Result = TypeVar("_Result")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="shadergen")
def commands() -> None:
    """Write a shader once; get tested GLSL ES, GLSL compute, Godot and WGSL.

    SOURCE is a file, or a built-in from `shadergen list`. Where it is left out, the sources are
    those of the nearest shadergen.toml.
    """


@commands.command()
@options.sources
@options.targets
@options.output("DIR", "Default: generated.")
@options.settings
@options.size
@options.format_
@options.only
@click.option("--check", is_flag=True, help="Write nothing; fail if the files are out of date.")
@click.option("--strict", is_flag=True, help="Fail if a validator is missing.")
@options.force
@options.path("--dump", kind="DIR", help="Also write the program as text after each transform.")
@options.path("--depfile", kind="FILE", help="List all that was read, for Make or Ninja.")
@click.option("--watch", is_flag=True, help="Build again whenever a source or an include changes.")
def build(watch: bool, **arguments: Any) -> None:
    """Generate and validate shaders, as DIR/TARGET/NAME.ext and NAME.json."""
    work = partial(shadergen.build, **arguments)
    if watch:
        return _keep_doing(work, printing.built)
    printing.built(built := work())
    sys.exit(any(each.difference for each in built))


def _keep_doing(work: Callable[[], _Result], show: Callable[[_Result], None]) -> None:
    """Do the work now and after each change to what it read, until Ctrl-C."""
    warnings.simplefilter("always", ShaderWarning)
    with suppress(KeyboardInterrupt):
        for outcome in shadergen.watch(work):
            if isinstance(outcome, ShadergenError):
                printing.fault(outcome)
            else:
                show(outcome)
            click.echo("watching for changes; Ctrl-C stops")


@commands.command()
@options.source
@options.output(
    "FILE",
    ".png, .exr, .npy, or .npz of a program; with --frames, .webp, .gif, .mp4, .png or .npy.",
    required=True,
)
@options.target(PICTURE)
@options.size
@options.time
@click.option("--frames", type=int, metavar="N", help="Write an animation, from --time on.")
@click.option("--fps", type=float, metavar="RATE", help="Frames a second. Default: 30.")
@click.option("--stage", metavar="NAME|N", help="Draw a checkpoint, marked by `// @stage`.")
@options.view
@options.geometry
@options.settings
@options.force
@options.timeout
def render(fps: float | None, **arguments: Any) -> None:
    """Draw a picture, a program or an animation in a target's own runtime."""
    if fps is not None and arguments["frames"] is None:
        raise click.UsageError("--fps is for --frames.")
    arguments |= {} if fps is None else {"fps": fps}
    with printing.progress("drawing") as progress:
        grid = shadergen.render_to_file(progress=progress, **arguments)
    printing.rendered(arguments["output"], grid)


@commands.command()
@options.source
@click.option(
    "--at", required=True, metavar="X,Y[,Z]", help="From the top left, or a field's texel."
)
@click.option("--line", type=int, metavar="N", help="Show only this line, with all its values.")
@click.option("--json", "as_json", is_flag=True, help="Print an object.")
@options.target(PICTURE)
@options.size
@options.time
@options.view
@options.geometry
@options.settings
@options.timeout
def probe(as_json: bool, **arguments: Any) -> None:
    """Show the values that one pixel computes, by line, and where it makes a NaN."""
    found = shadergen.probe(**arguments)
    click.echo(json.dumps(found.as_json(), indent=2) if as_json else found)


@commands.command()
@click.argument("source", required=False, shell_complete=completion.source_names)
@options.output("FILE", ".ktx2, .dds, .png, .exr, .raw or .npy; with --cube, also .hdr.")
@options.target(FIELD)
@options.size
@options.format_
@click.option(
    "--map",
    metavar="MAP",
    help=f"Of a material: {', '.join(MAPS)}.",
    shell_complete=completion.words(MAPS),
)
@click.option("--normals", metavar="opengl|directx", help="Green up or down. Default: opengl.")
@click.option(
    "--cube",
    is_flag=True,
    help="A 3D field or a sky in every direction; a panorama in .exr and .hdr.",
)
@options.time
@options.mipmaps
@options.settings
@options.force
@options.timeout
def bake(**arguments: Any) -> None:
    """Compute a field or a material's map; without SOURCE, each [[bake]] of shadergen.toml."""
    if arguments["source"] is None:
        general = {name: arguments.pop(name) for name in ("target", "include", "force", "timeout")}
        if any(arguments.values()):
            raise click.UsageError("Missing argument 'SOURCE'.")
        with printing.progress("baking") as progress:
            shadergen.bake_project(progress=progress, on_written=printing.baked, **general)
    elif arguments["output"] is None:
        raise click.UsageError("Missing option '-o' / '--output'.")
    else:
        with printing.progress("baking") as progress:
            written = shadergen.bake_to_file(progress=progress, **arguments)
        printing.baked(written)


@commands.command()
@options.source
@options.output("FILE", "An .npz, of each buffer and image that it may write.", required=True)
@options.target(FIELD)
@options.groups
@options.time
@options.settings
@options.force
@options.timeout
def run(**arguments: Any) -> None:
    """Dispatch a kernel in a target's own runtime.

    Give each buffer and image as --set NAME=FILE.npy, or as NAME=zeros, zeros:N or zeros:WxH.
    """
    printing.ran(arguments["output"], shadergen.run_to_file(**arguments))


@commands.command()
@options.sources
@options.targets
@click.option(
    "--case",
    "cases",
    multiple=True,
    metavar="NAME",
    shell_complete=completion.case_names,
    help="Run only this case; repeat for several.",
)
@click.option("--update", is_flag=True, help="Write goldens, where all targets agree.")
@options.path(
    "--report",
    kind="DIR",
    help="Write the HTML report here. Failures go to shadergen-report by default.",
)
@options.path("--junit", kind="FILE", help="Also write the results as JUnit XML.")
@options.size
@click.option("--time", type=float, metavar="SECONDS", help="Default: the case's own, or 1.5.")
@options.format_
@options.geometry
@options.groups
@options.settings
@options.timeout
def test(**arguments: Any) -> None:
    """Validate and run every case on every target, and compare with the goldens."""
    report = shadergen.run_tests(**arguments)
    printing.report(report)
    is_wrong = report.count("failed") or report.unused
    sys.exit(0 if report.passed else 1 if is_wrong else MissingToolError.exit_status)


@commands.command()
@options.source
@click.option(
    "-t",
    "--target",
    metavar="TARGET",
    help=f"Default: {USUAL_TARGETS[FIELD]} for fields and kernels, else {USUAL_TARGETS[PICTURE]}.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a list of objects, one for each GPU.")
@options.format_
@options.defines
@options.include
@options.timeout
def cost(as_json: bool, **arguments: Any) -> None:
    """Show what four real GPUs' compilers make of a shader. Needs no GPU."""
    printing.costs(shadergen.cost(**arguments), as_json=as_json)


@commands.command()
@click.argument("engine", required=False, shell_complete=completion.words(ENGINE_NAMES))
@options.sources
@options.output("DIR", "The folder to write.")
@options.size
@options.format_
@options.mipmaps
@options.geometry
@options.settings
@options.only
@click.option(
    "--also",
    multiple=True,
    metavar="USE",
    help="For Godot, more of a picture: mesh, sky, fast, include or all; repeat for several.",
)
@click.option("--force", is_flag=True, help="Overwrite files that you wrote or edited.")
@click.option("--watch", is_flag=True, help="Drop again whenever a source or an include changes.")
@options.timeout
def drop(watch: bool, force: bool, timeout: float, **arguments: Any) -> None:
    """Write shaders, textures, glue and an example for an engine.

    ENGINE is godot, webgl, webgpu, three, qt, unity or unreal. Without one, each [[drop]] of
    shadergen.toml is written.
    """
    if not any(value for name, value in arguments.items() if name != "include"):
        work = partial(shadergen.drop_project, include=arguments["include"])
    elif arguments["engine"] is None or arguments["output"] is None:
        missing = "option '-o' / '--output'" if arguments["engine"] else "argument 'ENGINE'"
        raise click.UsageError(f"Missing {missing}.")
    else:
        work = partial(shadergen.drop, **arguments)
    work = partial(work, force=force, timeout=timeout)
    if watch:
        return _keep_doing(work, printing.dropped)
    printing.dropped(files := work())
    sys.exit(any(file.status == "blocked" for file in files))


@commands.command()
@options.sources
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8347, or else any free one.")
@click.option(
    "--open/--no-open", "opens", default=None, help="Open a browser. Default: on a terminal."
)
@options.geometry
@options.settings
def preview(opens: bool | None, **arguments: Any) -> None:
    """Serve a live playground to this machine's browser."""

    def announce(url: str) -> None:
        click.echo(f"preview at {url}; Ctrl-C stops")
        if sys.stdout.isatty() if opens is None else opens:
            click.launch(url)

    with suppress(KeyboardInterrupt):
        shadergen.preview(on_ready=announce, **arguments)


@commands.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # many editors add it
def lsp() -> None:
    """Serve errors, completion and definitions to an editor, on standard input and output."""
    from shadergen.editor.server import serve

    serve()


@commands.command()
@click.argument("folder", default=".", metavar="[DIR]")
def init(folder: str) -> None:
    """Start a project: shadergen.toml, an effect and a GitHub Actions workflow."""
    for path in shadergen.init(folder):
        click.echo(f"wrote {display(path)}")
    click.echo(
        "next, in that folder: `shadergen preview`, `shadergen test --update`, `shadergen build`"
    )


@commands.command()
def schema() -> None:
    """Print the JSON Schema of shadergen.toml."""
    click.echo(shadergen.schema(), nl=False)


@commands.command("completion")
@click.argument("shell", type=click.Choice(completion.SHELLS))
def completion_(shell: str) -> None:
    """Print the script that completes commands in a shell.

    For bash, put this in ~/.bashrc: eval "$(shadergen completion bash)"
    """
    click.echo(completion.script(commands, shell))


@commands.command("list")
@options.sources
@options.defines
@options.include
def list_(**arguments: Any) -> None:
    """Show the built-ins, or the given sources, with their parameters and options."""
    printing.programs(shadergen.describe(**arguments))


@commands.command()
def doctor() -> None:
    """Check the validators and runtimes, and say how to get those that are missing."""
    findings = shadergen.diagnose()
    printing.findings(findings)
    sys.exit(0 if all(f.works or f.optional for f in findings) else MissingToolError.exit_status)


def main() -> None:
    # Compiling makes many objects and almost no cycles, so frequent collections only cost time.
    gc.set_threshold(100_000)
    # While we compile, threads feed the validators and runtimes. Each of their system calls would
    # wait 5 ms for the interpreter's lock.
    sys.setswitchinterval(0.0002)
    # Unwind on `kill` too, so that no scratch file or child process is left behind.
    for ending in [signal.SIGTERM, *([] if sys.platform == "win32" else [signal.SIGHUP])]:
        if signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
    for console in (sys.stdout, sys.stderr):
        if isinstance(console, io.TextIOWrapper):
            console.reconfigure(errors="backslashreplace")
            # Windows would give a pipe its old code page, and other line ends than Linux.
            if not (console.isatty() or os.environ.get("PYTHONIOENCODING")):
                console.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    warnings.showwarning = printing.warning
    try:
        commands(prog_name="shadergen")
    except (ShadergenError, OSError) as error:
        printing.fault(error)
        sys.exit(error.exit_status if isinstance(error, ShadergenError) else 2)
    finally:
        # Spares Python a last walk over every object. OpenImageIO would report its own as leaks.
        if "OpenImageIO" not in sys.modules:
            gc.freeze()
