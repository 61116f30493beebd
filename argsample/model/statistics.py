from __future__ import annotations
from dataclasses import dataclass
import numpy as np

@dataclass(frozen=True, eq=False)
class Statistics:
    law_counts: np.ndarray
    slab_counts: np.ndarray
    slab_exposures: np.ndarray
    piece_counts: np.ndarray
    piece_lengths: np.ndarray
    pair_times: np.ndarray
    root_times: np.ndarray
    first_piece: int
    log_weights: float
    log_sites: float
