"""Write the files that cover all sources in a drop's folder: its README and its example page.

Sources may be dropped one at a time. So each has an *entry*, with its own parts of those files, and
the folder's manifest keeps the entries for the next drop.
"""

from collections.abc import Collection, Iterator, Mapping

from shadergen.support import templates

# The `engine`, the `kind` of source, its main `file`, and any other texts that the engine's
# `entry.jinja` sets. The example of a texture also has the name of the entry that it `shows`.
Entry = Mapping[str, str]
# In the order in which they are listed.
KINDS = ("picture", "program", "kernel", "library", "texture")


def still_there(entries: Mapping[str, Entry], files: Collection[str]) -> dict[str, Entry]:
    """Leave out what the user has deleted, and the example of what is no longer a texture."""
    kept = {
        key: entry
        for key, entry in entries.items()
        if entry.get("kind") in KINDS and entry.get("file") in files
    }
    textures = {None, *(key for key, entry in kept.items() if entry["kind"] == "texture")}
    return {key: entry for key, entry in kept.items() if entry.get("shows") in textures}


def render_overviews(
    overviews: Mapping[str, str], engine: str, entries: Mapping[str, Entry], files: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each that has something to show.

    `overviews` is `Engine.overviews`, and `files` are all that drops have put in the folder.
    """
    own = [entry for _, entry in sorted(entries.items()) if entry.get("engine") == engine]
    own.sort(key=lambda entry: KINDS.index(entry["kind"]))

    def parts(name: str) -> list[str]:
        """Return that part of each entry. What several of them say is said once."""
        return list(dict.fromkeys(entry[name] for entry in own if name in entry))

    said = "".join(text for entry in own for text in entry.values())
    unnamed = [name for name in sorted(files) if name not in overviews and f"`{name}`" not in said]
    shared = [name for name in unnamed if name.startswith("shadergen")]
    listed = {"shared": shared, "others": [name for name in unnamed if name not in shared]}
    for name, template in overviews.items():
        text = templates.render(f"drops/{template}", engine=engine, parts=parts, **listed)
        if text.strip():
            yield name, text.strip("\n") + "\n"
