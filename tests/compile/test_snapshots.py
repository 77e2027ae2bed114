import pytest

import shadergen
from tests.compile.snapshots import SNAPSHOTS
from tests.helpers.sources import ROOT


@pytest.mark.parametrize(("sources", "targets"), SNAPSHOTS, ids=["shaders", "twins"])
def test_the_generated_text_is_as_it_was_reviewed(sources, targets, monkeypatch):
    monkeypatch.chdir(ROOT)
    built = shadergen.build(sources, targets=targets, check=True, strict=True)
    assert len(built) == len(sources) * len(targets)
    assert "".join(each.difference for each in built) == "", "run `make snapshots`"
