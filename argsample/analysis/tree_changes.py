"""Where recombination changes a draw's tree."""

from __future__ import annotations

import numpy as np
import tskit

from argsample.mcmc.local_scale import FACTORS

_RUNG = np.log(FACTORS[1] / FACTORS[0])
_ROUNDING = 1e-7  # in rungs: tskit keeps tree lengths as a running sum


def tree_changes(ts: tskit.TreeSequence) -> np.ndarray:
    """The breakpoints between two trees, but for those at which only the local time scale changes.

    There the tree's length moves by whole rungs of the ladder of factors. A recombination all but never does.
    """
    breakpoints = ts.breakpoints(as_array=True)
    has_edges = (ts.edges_left.min() <= breakpoints[:-1]) & (breakpoints[1:] <= ts.edges_right.max())
    lengths = ts.segregating_sites(windows=breakpoints, mode="branch")[has_edges]
    rungs = np.diff(np.log(lengths)) / _RUNG
    rescaled = (np.abs(rungs - rungs.round()) < _ROUNDING) & (rungs.round() != 0)
    return breakpoints[:-1][has_edges][1:][~rescaled]
