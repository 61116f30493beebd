"""Posterior sampling of ancestral recombination graphs.

Each name is imported on first use, so that the command line starts at once.
"""

from argsample import analysis
from argsample.errors import InputError, NumericalError
from argsample.lazy import lazy_names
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
} | dict.fromkeys(analysis.__all__, "analysis")
__all__ = ["InputError", "NumericalError", "__version__", *_MODULE_OF]
__getattr__, __dir__ = lazy_names(__name__, _MODULE_OF, __all__)
