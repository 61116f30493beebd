import numpy as np

def rephase(
    alleles: np.ndarray,
    jumps: np.ndarray,
    haplotypes: int,
    first: int,
    sites: np.ndarray,
    sets: np.ndarray,
    anchored: bool,
    seed: int,
) -> np.ndarray: ...
