"""What the front end says of a source."""

import warnings

import shadergen
from tests.helpers.transforms import program_of


def said(source):
    """Each error or, if there is none, each warning, as "LINE: message"."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            program_of(source)
            found = [warning.message.diagnostic for warning in caught]
        except shadergen.SourceError as error:
            found = error.diagnostics
    return [f"{each.place.line if each.place else 0}: {each.message}" for each in found]


def effect(body="", before=""):
    return f"{before}\nvec4 effect(Inputs i) {{\n{body}\nreturn vec4(1.0);\n}}\n"
