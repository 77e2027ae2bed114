"""Keep what a runtime has set up for one frame of an animation, until the last."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Generic, TypeVar

from shadergen.run.draws import Draw
from shadergen.support.errors import RunError

_Scene = TypeVar("_Scene")


class Scenes(Generic[_Scene]):
    def __init__(self, set_up: Callable[[Draw, ExitStack], _Scene]) -> None:
        self._set_up = set_up
        self._kept: dict[str, tuple[_Scene, ExitStack]] = {}

    @contextmanager
    def of(self, draw: Draw) -> Iterator[_Scene]:
        with ExitStack() as cleanup:
            if not (draw.film and draw.continues):
                scene = self._set_up(draw, cleanup)
            elif draw.film.name in self._kept:
                scene, kept = self._kept.pop(draw.film.name)
                cleanup.enter_context(kept)
            else:
                raise RunError("the runtime was started again in the middle of the animation")
            yield scene
            if draw.film and not draw.film.is_last:
                self._kept[draw.film.name] = scene, cleanup.pop_all()
