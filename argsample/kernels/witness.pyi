from typing import NamedTuple

from argsample.kernels.block import Block

class Pass(NamedTuple):
    candidates: list[tuple[float, float, list[float]]]
    held: dict[int, tuple[int, list[list[int]]]]
    table: dict[tuple[int, int | None], float]

class Witness(Block):
    def watch(self, level: int, intensity: tuple[float, float]) -> list[Pass | None]: ...
