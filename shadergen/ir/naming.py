"""Make a name from words, in the style of a name that the author chose."""


def joined(*words: str, like: str) -> str:
    """`localSpeed`, `local_wind_speed` or `LOCAL_MAX`."""
    if like.isupper() and len(like) > 1:
        return "_".join(words).upper()
    if "_" in like.strip("_"):
        return "_".join(word.strip("_") for word in words)
    first, *rest = words
    return first + "".join(word[:1].upper() + word[1:] for word in rest)
