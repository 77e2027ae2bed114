"""One server and one tab serve all the tests of a file that ask for `visit`."""

import pytest

from tests.helpers.playground import blank_page, load, preview

PROJECT = 'sources = ["**/*.glsl*"]\n'


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    (home / "shadergen.toml").write_text(PROJECT)
    (home / "first.glsl").write_text("vec4 effect(Inputs i) { return vec4(1.0); }")
    with preview(folder=home) as url, blank_page(browser, has_touch=True) as page:
        yield home, url, page


@pytest.fixture
def visit(served, folder):
    """`visit(address)` opens the page afresh."""
    home, url, page = served
    (home / "shadergen.toml").write_text(PROJECT)

    def visit(address, width=1280, height=720):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": height})
        return load(page, f"{url}#{address}")

    yield visit
    page.goto("about:blank")


@pytest.fixture
def folder(request, folder, monkeypatch):
    """With `visit`, the current folder is the served one."""
    if "visit" in request.fixturenames:
        monkeypatch.chdir(folder := request.getfixturevalue("served")[0])
    return folder
