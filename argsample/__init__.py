"""Posterior sampling of ancestral recombination graphs.

Each name is imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

from argsample.errors import InputError, NumericalError
from argsample.version import __version__

_MODULE_OF = {
    "sample": "job.sampling",
    "inspect": "job.sampling",
    "start_chain": "job.starting",
    "Chain": "mcmc.chain",
    "load": "runs.folder",
    "Posterior": "runs.posterior",
    "simulate": "validation.simulation",
    "validate": "validation.replicates",
    "Validation": "validation.results",
} | dict.fromkeys(import_module("argsample.analysis").__all__, "analysis")
__all__ = ["InputError", "NumericalError", "__version__", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
