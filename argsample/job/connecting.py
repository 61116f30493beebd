"""Opens the workers that a run's options ask for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from argsample.errors import InputError
from argsample.job.options import Options
from argsample.mcmc.remote import DaskWorkers, ExecutorWorkers
from argsample.mcmc.workers import Workers

CONNECTION_SECONDS = 10


@contextmanager
def open_workers(options: Options, threads: int) -> Iterator[Workers]:
    with ExitStack() as stack:
        executor = options.executor
        if options.scheduler is not None:
            executor = stack.enter_context(_dask_client(options.scheduler))
        if executor is None:
            workers = Workers(threads)
        else:
            is_dask_client = hasattr(executor, "scatter")
            workers = (DaskWorkers if is_dask_client else ExecutorWorkers)(executor, threads)
        yield stack.enter_context(closing(workers))


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--scheduler needs Dask. Install it with: pip install ".[cluster]"') from error
    try:
        return Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Check the address.") from error
