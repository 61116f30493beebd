"""Runs blocks in this thread or on local threads. remote.py sends them to other processes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

from argsample.model.arg import ARG
from argsample.model.model import Evidence


class BlockJob(Protocol):
    """Work on one block, which is the span of `arg`."""

    @property
    def arg(self) -> ARG: ...


J = TypeVar("J", bound=BlockJob)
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
