"""Runs blocks in other processes. The evidence travels in tiles, which stay there for later rounds."""

from __future__ import annotations

import threading
import uuid
from abc import ABC, abstractmethod
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from argsample.errors import NumericalError
from argsample.mcmc.workers import J, R, Workers
from argsample.model.arg import ARG
from argsample.model.model import Evidence
from argsample.version import __version__

TILE_CALLS = 4_000_000  # a tile holds about this many calls,
TILE_BLOCKS = 4  # or this many blocks if that is more
BLOCKS_PER_TASK = 4  # enough work to hide a task's traffic
KEPT_CALLS = 500_000_000  # in the tiles of one worker of an executor


@dataclass(frozen=True, eq=False)
class Tile:
    whole: Evidence
    start: float
    end: float
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def beginning_with(cls, whole: Evidence, arg: ARG) -> Tile:
        """It reaches one block back, so that a block that moves across a tile's end lies in the next."""
        first, last = map(float, whole.mutation.edges[[0, -1]])
        block = arg.end - arg.start
        length = max(TILE_BLOCKS * block, TILE_CALLS * (last - first) // max(whole.sites.calls.size, 1))
        return cls(whole, max(arg.start - block, first), min(arg.start + length, last))

    def evidence(self) -> Evidence:
        return self.whole.between(self.start, self.end)


class RemoteWorkers(Workers, ABC):
    """The local threads only write draws."""

    def __init__(self, executor: Any, threads: int = 1) -> None:
        super().__init__(threads)
        self._executor = executor
        self._tiles: dict[Evidence, list[Tile]] = defaultdict(list)

    def map(self, function: Callable[[Evidence, J], R], jobs: Sequence[tuple[Evidence, J]]) -> list[R]:
        tasks = []
        for tile, neighbours in groupby(jobs, lambda job: self._tile_around(job[0], job[1].arg)):
            own = [job for _, job in neighbours]
            tasks += [(tile, own[i : i + BLOCKS_PER_TASK]) for i in range(0, len(own), BLOCKS_PER_TASK)]
        try:
            return [result for results in self._run(function, tasks) for result in results]
        except (NumericalError, MemoryError):
            raise
        except Exception as error:  # each kind of executor has its own
            raise ConnectionError(f"The workers failed ({type(error).__name__}: {error}).") from error

    @abstractmethod
    def _run(self, function: Callable[[Evidence, J], R], tasks: list[tuple[Tile, list[J]]]) -> list[list[R]]:
        """The results of each task's jobs."""

    def _tile_around(self, evidence: Evidence, arg: ARG) -> Tile:
        tiles = self._tiles[evidence]
        for tile in tiles:
            if tile.start <= arg.start and arg.end <= tile.end:
                return tile
        tiles.append(Tile.beginning_with(evidence, arg))
        return tiles[-1]


class DaskWorkers(RemoteWorkers):
    """A Dask client. Each tile is sent once, as a task, so the scheduler can remake it if a worker dies."""

    def __init__(self, executor: Any, threads: int = 1) -> None:
        super().__init__(executor, threads)
        self._placed: dict[Tile, Any] = {}

    def _run(self, function: Callable[[Evidence, J], R], tasks: list[tuple[Tile, list[J]]]) -> list[list[R]]:
        client, futures = self._executor, []
        for tile, jobs in tasks:
            if tile not in self._placed:
                self._placed[tile] = client.submit(_identity, tile.evidence(), pure=False)
            futures.append(
                client.submit(_blocks, __version__, function, self._placed[tile], jobs, pure=False)
            )
        return client.gather(futures)

    def close(self) -> None:
        self._placed.clear()
        super().close()


class ExecutorWorkers(RemoteWorkers):
    """Any executor. It cannot address a worker, so a task carries its tile after a worker has lacked it."""

    def _run(self, function: Callable[[Evidence, J], R], tasks: list[tuple[Tile, list[J]]]) -> list[list[R]]:
        def send(index: int, carrying: bool) -> Any:
            tile, jobs = tasks[index]
            evidence = tile.evidence() if carrying else None
            return self._executor.submit(_blocks_or_ask, __version__, function, tile.name, evidence, jobs)

        futures = [send(index, carrying=False) for index in range(len(tasks))]
        indices = {future: index for index, future in enumerate(futures)}
        for future in as_completed(indices):
            if future.result() is None:
                futures[indices[future]] = send(indices[future], carrying=True)
        return [future.result() for future in futures]


# The rest runs on the workers.

_kept: OrderedDict[str, Evidence] = OrderedDict()  # the least recently used first
_kept_lock = threading.Lock()


def _identity(evidence: Evidence) -> Evidence:
    return evidence


def _blocks(version: str, function: Callable[[Evidence, J], R], evidence: Evidence, jobs: list[J]) -> list[R]:
    if version != __version__:
        raise RuntimeError(f"a worker has argsample {__version__}, and needs {version}")
    return [function(evidence, job) for job in jobs]


def _blocks_or_ask(
    version: str, function: Callable[[Evidence, J], R], name: str, evidence: Evidence | None, jobs: list[J]
) -> list[R] | None:
    """None asks for the tile."""
    with _kept_lock:
        evidence = _kept.pop(name, evidence)
        if evidence is None:
            return None
        _kept[name] = evidence
        while len(_kept) > 1 and sum(tile.sites.calls.size for tile in _kept.values()) > KEPT_CALLS:
            _kept.popitem(last=False)
    return _blocks(version, function, evidence, jobs)
