import gc
import subprocess
import sys

import pytest

# As in the command: compiling makes many objects and few cycles.
gc.set_threshold(100_000)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder, outside any project."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder, tmp_path_factory):
    def write(name, text):
        """In one step, so that whatever watches the file sees one change."""
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        staged = tmp_path_factory.getbasetemp() / "staged"
        staged.write_bytes(text if isinstance(text, bytes) else text.encode())
        return staged.replace(path)

    return write


@pytest.fixture
def command(folder):
    """Run `shadergen ARGUMENTS` as a user would. No command may end in a traceback."""

    def command(*arguments, **options):
        line = [sys.executable, "-m", "shadergen", *map(str, arguments)]
        result = subprocess.run(line, capture_output=True, text=True, timeout=300, **options)
        assert "Traceback" not in result.stderr
        return result

    return command


@pytest.fixture(scope="module")
def browser():
    from tests.helpers.browser import chromium

    with chromium() as browser:
        yield browser
