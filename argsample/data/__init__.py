"""Plain containers for what was observed. Readers fill them; the sampler and the analyses use them."""

from argsample.data.dataset import MISSING, Dataset, Missingness, Samples, contig_key, is_autosome
from argsample.data.steps import Steps

__all__ = ["MISSING", "Dataset", "Missingness", "Samples", "Steps", "contig_key", "is_autosome"]
