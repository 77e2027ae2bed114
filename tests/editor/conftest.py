import pytest

from scripts.language_client import Client


@pytest.fixture(scope="package")
def client():
    client = Client()
    yield client
    assert client.stop() == 0


@pytest.fixture
def edit(client, folder):
    """Give a file an unsaved text. Returns its path, and the line and column of any `¦`."""
    opened = set()

    def edit(text, name="a.glsl"):
        before = text.partition("¦")[0].split("\n")
        opened.add(path := folder / name)
        client.write(path, text.replace("¦", ""))
        return path, len(before) - 1, len(before[-1].encode("utf-16-le")) // 2

    yield edit
    for path in opened:
        client.close(path)
