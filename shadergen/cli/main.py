"""The `shadergen` command: a thin layer over the Python API."""

import gc
import signal
import sys
import warnings
from typing import Any

import click

import shadergen
from shadergen.cli import options, printing
from shadergen.errors import MissingToolError, ShadergenError, SourceError
from shadergen.files import display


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
@click.option("-o", "--output", metavar="DIR", help="Default: generated.")
@options.parameters
@options.defines
@options.include
@options.size
@options.format_
@click.option("--only", multiple=True, metavar="NAME,...", help="A library's functions to keep.")
@click.option("--check", is_flag=True, help="Write nothing; fail if the files are out of date.")
@click.option("--strict", is_flag=True, help="Fail if a validator is missing.")
def build(only: tuple[str, ...], **arguments: Any) -> None:
    """Generate and validate shaders, as DIR/TARGET/NAME.ext and NAME.json."""
    names = [name.strip() for text in only for name in text.split(",")]
    built = shadergen.build(only=names, **arguments)
    printing.built(built)
    sys.exit(any(each.difference for each in built))


@commands.command()
@click.argument("source")
@click.option("-o", "--output", required=True, metavar="FILE", help=".png, .exr or .npy.")
@options.target("gles300")
@options.size
@click.option("--time", type=float, default=0.0, metavar="SECONDS", help="Default: 0.")
@options.parameters
@options.defines
@options.include
@options.timeout
def render(**arguments: Any) -> None:
    """Draw a picture in a target's own runtime."""
    shadergen.render_to_file(**arguments)
    click.echo(f"wrote {arguments['output']}")


@commands.command()
@click.argument("source", required=False)
@click.option("-o", "--output", metavar="FILE", help=".npy, .raw, .png or .exr.")
@options.target("glsl450")
@options.size
@options.format_
@options.parameters
@options.defines
@options.include
@options.timeout
def bake(**arguments: Any) -> None:
    """Compute a 2D or 3D data texture; without SOURCE, each [[bake]] of shadergen.toml."""
    if arguments["source"] is None:
        general = {name: arguments.pop(name) for name in ("target", "timeout")}
        if any(arguments.values()):
            raise click.UsageError("Missing argument 'SOURCE'.")
        written = list(map(display, shadergen.bake_project(**general)))
    elif arguments["output"] is None:
        raise click.UsageError("Missing option '-o' / '--output'.")
    else:
        shadergen.bake_to_file(**arguments)
        written = [arguments["output"]]
    for path in written:
        click.echo(f"wrote {path}")


@commands.command()
@options.sources
@options.targets
@click.option("--update", is_flag=True, help="Write goldens, where all targets agree.")
@click.option("--report", metavar="DIR", help="For failures' images. Default: shadergen-report.")
@click.option("--junit", metavar="FILE", help="Also write the results as JUnit XML.")
@options.size
@click.option("--time", type=float, metavar="SECONDS", help="Default: the case's own, or 1.5.")
@options.format_
@options.parameters
@options.defines
@options.include
@options.timeout
def test(**arguments: Any) -> None:
    """Validate and run every case on every target, and compare with the goldens."""
    report = shadergen.run_tests(**arguments)
    printing.report(report)
    sys.exit(0 if report.passed else 1 if report.count("failed") else MissingToolError.exit_status)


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
    sys.exit(0 if all(finding.works for finding in findings) else MissingToolError.exit_status)


def main() -> None:
    # Compiling makes many objects and almost no cycles, so frequent collections only cost time.
    gc.set_threshold(100_000)
    # Unwind on `kill` too, so that no scratch file or child process is left behind.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    warnings.showwarning = lambda message, *_, **__: click.echo(message, err=True)
    try:
        commands(prog_name="shadergen")
    except (ShadergenError, OSError) as error:
        hint = "; `shadergen doctor` says how to get it" * isinstance(error, MissingToolError)
        prefix = "" if isinstance(error, SourceError) else "error: "
        click.echo(f"{prefix}{error}{hint}", err=True)
        sys.exit(error.exit_status if isinstance(error, ShadergenError) else 2)
