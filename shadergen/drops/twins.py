"""Put each library's CPU twin beside it."""

from dataclasses import replace

from shadergen.drops.contents import Contents
from shadergen.drops.folder import Draft
from shadergen.support.errors import SourceError, warn
from shadergen.support.reflection import Reflection


def draft_twins(
    contents: Contents, target: str, draft: Draft, suffix: str = ""
) -> dict[str, Reflection]:
    """Returns their reflection data, by the libraries' names. One that needs a GPU has none."""
    drafted = {}
    for library in contents.libraries:
        try:
            twin = replace(
                library, program=replace(library.program, name=library.name + suffix)
            ).shader(target)
        except SourceError as error:
            reason = error.diagnostics[0]
            warn(
                reason._replace(
                    severity="warning",
                    message=f"{library.name} is dropped without a twin: {reason.message}",
                )
            )
            continue
        for name, text in twin.files.items():
            draft.write(name, str(text))
        drafted[library.name] = twin.reflection
    return drafted
