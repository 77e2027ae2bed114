"""What a game asks of a material, beside the engines' own materials, in every renderer."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import shadergen
from tests.drops.test_three import PAGE
from tests.helpers import game
from tests.helpers.browser import chromium, open_page, screenshot, serving
from tests.helpers.godot import draw_jobs
from tests.helpers.sources import ROOT

SCENES = game.scenes()
GODOT = ("gl_compatibility", "forward_plus", "mobile")
THREE = [
    ("three", "classic"),
    ("three", "webgpu"),
    ("three-oldest", "fallback"),
]
DRAW = "async (given) => (await import('/exhibits.js')).draw(...given)"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("godot")
    (project / "project.godot").write_text(
        "config_version=5\n[rendering]\nlights_and_shadows/directional_shadow/size=1024\n"
    )
    shutil.copy(Path(__file__).with_name("exhibits.gd"), project)
    shadergen.drop("godot", game.write_sources(tmp_path_factory.mktemp("s")), project / "game")
    return project


@pytest.fixture(scope="module")
def draw_in_three(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    (folder / "node_modules").symlink_to(ROOT / "tests/node_modules")
    for name in ("exhibits.js", "three_scenes.js"):
        shutil.copy(Path(__file__).with_name(name), folder)
    shadergen.drop("three", game.write_sources(folder), folder / "game")

    def draw(release, backend, names=tuple(SCENES), **settings):
        (folder / "index.html").write_text(PAGE.format(release))
        with open_page(browser, url) as page:
            said = []
            page.on("console", lambda line: said.append((line.type, line.text)))
            page.evaluate(DRAW, [backend, game.SIZE, [SCENES[name] for name in names], settings])
            pixels = screenshot(page.locator("canvas"))
        assert [text for kind, text in said if kind == "error"] == []
        return dict(zip(names, np.vsplit(pixels, len(names)), strict=True))

    with serving(folder) as url, chromium() as browser:
        yield draw


@pytest.fixture(scope="module", params=[*GODOT, *THREE], ids=str)
def drawn(request):
    if request.param in THREE:
        return request.getfixturevalue("draw_in_three")(*request.param)
    jobs = {name: {"size": game.SIZE, **scene} for name, scene in SCENES.items()}
    return draw_jobs(request.getfixturevalue("project"), "exhibits.gd", jobs, request.param)


def test_each_exhibit_and_its_shadow_look_like_the_engines_own(drawn):
    assert game.faults(drawn) == {}
    assert min(game.shadow_areas(drawn["ours"])) > 50


def test_post_processing_gets_the_colours_and_the_distances(drawn):
    assert max(game.film_errors(drawn)) <= 2


@pytest.mark.parametrize("backend", ["classic", "webgpu"])
def test_the_screen_is_read_with_multisampling_and_a_logarithmic_depth(draw_in_three, backend):
    settings = {"antialias": True, "logarithmicDepthBuffer": True}
    drawn = draw_in_three("three", backend, ("view", "filmed"), **settings)
    # The canvas averages an edge's samples in sRGB or by their alpha, and a texture in linear light.
    assert max(game.film_errors(drawn, at_edges=False)) <= 2
