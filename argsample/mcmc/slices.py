"""Slice samplers: exact steps that need no tuning and always move."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from argsample.errors import NumericalError


def elliptical_slice(
    log_density: Callable[[np.ndarray], float],
    current: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The step of Murray, Adams and MacKay (2010), around a Gaussian that must not depend on `current`."""
    factor = np.linalg.cholesky(precision).T
    noise = np.linalg.solve(factor, rng.standard_normal(len(mean)))

    def point(angle: float) -> np.ndarray:
        return mean + (current - mean) * np.cos(angle) + noise * np.sin(angle)

    def excess(angle: float) -> float:
        return log_density(point(angle)) + 0.5 * float(np.sum((factor @ (point(angle) - mean)) ** 2))

    return point(slice_around_zero(excess, 2 * np.pi, rng))


def slice_around_zero(log_density: Callable[[float], float], width: float, rng: np.random.Generator) -> float:
    """A step from 0, within an interval of a given width that is placed at random and shrunk (Neal 2003)."""
    threshold = log_density(0.0) - rng.exponential()
    if not np.isfinite(threshold):
        raise NumericalError("the density of a learned parameter is not finite")
    high = width * rng.random()
    low = high - width
    while log_density(step := rng.uniform(low, high)) < threshold:
        low, high = (step, high) if step < 0 else (low, step)
    return step
