from collections.abc import Iterable

from argsample.model.arg import ARG
from argsample.model.model import Model

class Block:
    def __init__(
        self, model: Model, arg: ARG, seed: int, pinned_left: bool = False, pinned_right: bool = False
    ) -> None: ...
    @property
    def arg(self) -> ARG: ...
    def sweep(self, level: int, intensity: tuple[float, float], only: Iterable[int] | None = None) -> int: ...
