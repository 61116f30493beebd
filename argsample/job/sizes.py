"""The population size that the data suggest."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from argsample.data import Dataset, Steps
from argsample.errors import InputError
from argsample.inputs import diversity

LEAST_SHARE = 0.1  # of the differences, that is put down to the size and not to the ages
TELLING_DIFFERENCES = 20


def size_from_diversity(
    datasets: Sequence[Dataset], mutation_rates: Sequence[Steps], ages: np.ndarray
) -> float:
    """Refuses haplotypes' ages that would by themselves give far more differences than there are."""
    differences = sum(diversity(dataset) * dataset.visibility.total for dataset in datasets)
    exposure = sum((d.visibility * rate).total for d, rate in zip(datasets, mutation_rates, strict=True))
    apart = 2 * np.sort(ages) @ np.linspace(-1, 1, len(ages)) / len(ages)  # the mean gap between two ages
    if (by_ages := apart * exposure) > max(3 * differences, TELLING_DIFFERENCES):
        raise InputError(
            f"The samples' ages alone would put {by_ages:,.0f} differences between two haplotypes, and there "
            f"are {differences:,.0f}. Check that the ages and the mutation rate are both in generations."
        )
    differences = max(differences, 0.5)
    return float(max(differences - by_ages, LEAST_SHARE * differences) / (4 * exposure))
