"""Where a run puts its draws and checkpoints."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from argsample.runs.posterior import Posterior
from argsample.runs.record import Checkpoint, Description, assemble

if TYPE_CHECKING:
    import tskit


class Store(Protocol):
    def reopen(self) -> tuple[Description | None, Checkpoint | None]:
        """Whatever an earlier attempt left."""

    def open(self, description: Description) -> None:
        """Nothing is written before this."""

    def put(
        self, contig: int, chain: int, number: int, tables: Callable[[], tskit.TableCollection]
    ) -> None: ...

    def rehearse(self, tables: Callable[[], tskit.TableCollection]) -> None:
        """Takes as long as `put`, and keeps nothing."""

    def save(self, checkpoint: Checkpoint) -> None:
        """Also drops the draws that the checkpoint does not list."""

    def posterior(self) -> Posterior: ...


class MemoryStore:
    """Keeps each draw in its small, discrete form, and makes the tree sequence when it is asked for."""

    def __init__(self) -> None:
        self._draws: dict[tuple[int, int, int], Callable[[], tskit.TableCollection]] = {}

    def reopen(self) -> tuple[Description | None, Checkpoint | None]:
        return None, None

    def open(self, description: Description) -> None:
        self._description = description

    def put(self, contig: int, chain: int, number: int, tables: Callable[[], tskit.TableCollection]) -> None:
        self._draws[contig, chain, number] = tables

    def rehearse(self, tables: Callable[[], tskit.TableCollection]) -> None:
        """`put` takes no time."""

    def save(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, kept = checkpoint, [set(rounds) for rounds in checkpoint.progress.draws]
        self._draws = {key: tables for key, tables in self._draws.items() if key[2] in kept[key[1]]}

    def posterior(self) -> Posterior:
        return assemble(self._description, self._checkpoint, self._load, None)

    def _load(self, contig: int, chain: int, number: int) -> tskit.TreeSequence:
        return self._draws[contig, chain, number]().tree_sequence()
