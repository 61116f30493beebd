"""The prior that a run's draws were made under."""

from __future__ import annotations

import numpy as np
import tskit

from argsample.data import Steps
from argsample.runs.trace import Trace


def mean_history(trace: Trace) -> Steps:
    """Diploid size against generations, after burn-in. The mean is harmonic: it averages the rate."""
    starts = trace.size_times[:, trace.burn_in :].mean(axis=(0, 1), dtype=float)
    sizes = 1 / (1 / trace.sizes[:, trace.burn_in :]).mean(axis=(0, 1), dtype=float)
    return Steps(np.append(starts, 2 * starts[-1] + 1), sizes)


def recorded_scale(ts: tskit.TreeSequence) -> Steps:
    """The factor on a draw's times along the genome. It is 1 in a tree sequence from elsewhere."""
    scale = ts.metadata.get("local_scale") if ts.metadata else None
    return Steps(np.array(scale["edges"]), np.array(scale["factors"])) if scale else Steps.constant(1)
