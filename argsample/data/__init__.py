"""Plain containers for what was observed. Readers fill them; the sampler and the analyses use them."""

from argsample.data.contigs import by_history, contig_key, is_autosome
from argsample.data.dataset import MISSING, Dataset, Missingness, Samples
from argsample.data.steps import Steps

__all__ = ["MISSING", "Dataset", "Missingness", "Samples", "Steps", "by_history", "contig_key", "is_autosome"]
