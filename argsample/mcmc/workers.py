"""Where blocks run: in this thread, on local threads, or on an executor's other machines."""

from __future__ import annotations

import uuid
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import groupby
from typing import Any, Protocol, TypeVar

import numpy as np

from argsample.model.arg import ARG
from argsample.model.model import Evidence

TILE_CALLS = 4_000_000  # evidence travels in stretches with about this many calls
BLOCKS_PER_TASK = 4  # enough work to hide a remote task's traffic
KEPT_TILES = 512  # on each worker


class Job(Protocol):
    @property
    def arg(self) -> ARG: ...


J = TypeVar("J", bound=Job)
R = TypeVar("R")


class Workers:
    """Local threads. The kernels release the GIL."""

    def __init__(self, threads: int = 1) -> None:
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None

    def submit(self, function: Callable[..., R], *arguments: Any) -> Future[R]:
        """Always on this machine."""
        if self._pool is not None:
            return self._pool.submit(function, *arguments)
        future: Future[R] = Future()
        future.set_result(function(*arguments))
        return future

    def map(self, function: Callable[[Evidence, J], R], jobs: Sequence[tuple[Evidence, J]]) -> list[R]:
        """The function may be given any part of the evidence that covers its job's ARG."""
        longest_first = sorted(range(len(jobs)), key=lambda index: -len(jobs[index][1].arg.events))
        futures = {index: self.submit(function, *jobs[index]) for index in longest_first}
        return [futures[index].result() for index in range(len(jobs))]

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)


class RemoteWorkers(Workers):
    """Any executor. A task names its tile of evidence, and carries it only after a worker has lacked it."""

    def __init__(self, executor: Executor, threads: int = 1) -> None:
        super().__init__(threads)
        self._executor = executor
        self._names: dict[Evidence, str] = {}
        self.tiles_sent = 0

    def map(self, function: Callable[[Evidence, J], R], jobs: Sequence[tuple[Evidence, J]]) -> list[R]:
        tasks = []
        for tile, neighbours in groupby(jobs, lambda job: (job[0], *_tile_around(job[0], job[1].arg))):
            own = [job for _, job in neighbours]
            tasks += [(tile, own[i : i + BLOCKS_PER_TASK]) for i in range(0, len(own), BLOCKS_PER_TASK)]
        results: dict[int, list[R] | None] = dict.fromkeys(range(len(tasks)))
        carried = False
        while waiting := [index for index, result in results.items() if result is None]:
            futures = {index: self._send(function, *tasks[index], carried) for index in waiting}
            results |= {index: future.result() for index, future in futures.items()}
            carried = True
        return [result for task in results.values() for result in task or ()]

    def _send(
        self,
        function: Callable[[Evidence, J], R],
        tile: tuple[Evidence, float, float],
        jobs: list[J],
        carried: bool,
    ) -> Future[list[R] | None]:
        evidence, start, end = tile
        name = (self._names.setdefault(evidence, uuid.uuid4().hex), start, end)
        self.tiles_sent += carried
        return self._executor.submit(
            _run, function, name, evidence.between(start, end) if carried else None, jobs
        )


def _tile_around(evidence: Evidence, arg: ARG) -> tuple[float, float]:
    sites_per_tile = max(TILE_CALLS // len(evidence.ages), 1)
    edges = np.r_[
        evidence.mutation.edges[0],
        evidence.sites.positions[sites_per_tile::sites_per_tile],
        evidence.mutation.edges[-1],
    ]
    return float(edges[edges.searchsorted(arg.start, "right") - 1]), float(edges[edges.searchsorted(arg.end)])


_tiles: OrderedDict[tuple[str, float, float], Evidence] = OrderedDict()


def _run(
    function: Callable[[Evidence, J], R],
    name: tuple[str, float, float],
    evidence: Evidence | None,
    jobs: list[J],
) -> list[R] | None:
    """On a worker. None asks for the tile."""
    evidence = evidence or _tiles.get(name)
    if evidence is None:
        return None
    _tiles[name] = evidence
    if len(_tiles) > KEPT_TILES:
        _tiles.popitem(last=False)
    return [function(evidence, job) for job in jobs]
