"""How far an estimate lies from the truth, in standard errors."""

import numpy as np

# Among a thousand honest scores the largest passes this about once in 500 runs, so any seed will do.
LIMIT = 5.0
BATCHES = 100


def z_scores(values, expected=0.0):
    """For the mean of each column. Rows may be a chain's, if it forgets its past well within a batch."""
    batches = np.array([batch.mean(axis=0) for batch in np.array_split(np.asarray(values), BATCHES)])
    errors = batches.std(axis=0, ddof=1) / np.sqrt(BATCHES)
    return (batches.mean(axis=0) - expected) / np.maximum(errors, 1e-7 * (1 + np.abs(expected)))


def worst(values, expected=0.0):
    return float(np.abs(z_scores(values, expected)).max())
