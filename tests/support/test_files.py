import pytest

from shadergen.support.files import replacing


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(write, folder):
    path = write("old.raw", "whole")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in folder.iterdir()] == [("old.raw", "whole")]


def test_a_link_and_permissions_survive_a_rewrite(write, folder):
    real = write("real.raw", "old")
    real.chmod(0o600)
    (folder / "link.raw").symlink_to(real)
    with replacing(folder / "link.raw") as scratch:
        scratch.write_text("new")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)
