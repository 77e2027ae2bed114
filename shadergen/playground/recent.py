"""A dictionary that forgets what is oldest."""

from typing import TypeVar

_Value = TypeVar("_Value")
_REMEMBERED = 256


class Recent(dict[str, _Value]):
    def put(self, key: str, value: _Value) -> None:
        self.pop(key, None)
        self[key] = value
        if len(self) > _REMEMBERED:
            del self[next(iter(self))]
