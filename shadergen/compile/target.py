"""What a target is: its abilities, its printer, its wrappers and what runs the result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shadergen.emit.placement import Placement
from shadergen.emit.printer import Printer
from shadergen.ir import tree
from shadergen.ir.builtins import CPU
from shadergen.ir.tree import Module
from shadergen.lower.abilities import Abilities
from shadergen.support.contents import Content
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.stages import FRAGMENT, LIBRARY, Stage


@dataclass(frozen=True)
class Target:
    name: str
    # The folder in targets/ that has its wrappers, STAGE.jinja.
    wrappers: str
    # The stages that it has, each with its files' extension. With VERTEX, a program is two files.
    extensions: Mapping[Stage, str]
    can: Abilities
    printer: Callable[[Module, Placement], Printer]
    # Keys of the tables in run/runtimes.py and run/validation.py; empty if there is none.
    runtime: str
    validator: str
    runtime_feature: str = ""  # what it needs of its runtime that some drivers lack
    # The smallest shader that could include a library, which is validated inside it.
    library_host: str = "{}"
    # What becomes a compute shader, if it can.
    computes: tuple[Content, ...] = ()
    # If not, its wrapper has a variant that shows bits, to read 32-bit floats back with.
    exact_floats: bool = True
    # Bindings of the uniform buffer and of a compute shader's output.
    bindings: tuple[int | None, int | None] = (None, None)
    # Whether hosts have to bring a vertex shader; if so, its wrappers' vertex.jinja is one.
    vertex_shader: bool = False
    entry_points: Mapping[Stage, Mapping[str, str]] = field(default_factory=dict)
    # Whether its text gives the uniforms their defaults, so that a host need not set them.
    has_defaults: bool = False
    # What makes another language, or a binary, of the wrapped text. Both also take the stage.
    translate: Callable[[str, Stage, Placement], str] | None = None
    assemble: Callable[[str, Stage], bytes] | None = None
    # Goes before the private names of a twin, or of a shader in one file with an engine's code.
    prefix: str = ""
    # Whether its uniforms and exports get the prefix too, since only our own glue names them.
    is_private: bool = False
    # Whether two libraries can declare a uniform of one name, and so share it.
    shares_uniforms: bool = True
    # What its hosts may refuse, although it is valid.
    warnings: Callable[[Module], Iterable[Diagnostic]] | None = None
    # The user's template, for every stage but a library.
    own_wrapper: Path | None = None
    # The target that stands in for it, for content that it takes in another language.
    others: "Mapping[Content, Target]" = field(default_factory=dict)

    def suited_to(self, content: Content) -> "Target":
        return self.others.get(content, self)

    @property
    def is_twin(self) -> bool:
        """Whether it is code for a CPU, with a namespace of its own."""
        return self.can.language in CPU

    def able(self, **abilities: Any) -> "Target":
        """Return the same target with some abilities changed."""
        return replace(self, can=self.can._replace(**abilities))


def twin_target(
    name: str, extension: str, printer: Callable[[Module, Placement], Printer], **abilities: Any
) -> Target:
    can = Abilities(
        is_constant=lambda node: not isinstance(node, tree.Let),
        ordered_dot=False,
        mixed_operands=False,
        converting_constructors=False,
        side_effects=False,
        indexed_stores=False,
        fall_through=False,
        header_lists=False,
    )
    extensions = dict.fromkeys((FRAGMENT, LIBRARY), extension)
    target = Target(name, f"twins/{name}", extensions, can, printer, name, name, has_defaults=True)
    return target.able(**abilities)
