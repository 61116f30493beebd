import numpy as np
import tskit

STATISTICS: tuple[str, ...]

def tree_statistics(ts: tskit.TreeSequence, groups: np.ndarray, edges: np.ndarray) -> np.ndarray: ...
def pair_statistics(
    ts: tskit.TreeSequence, groups: np.ndarray, edges: np.ndarray, columns: np.ndarray, minimum: bool
) -> np.ndarray: ...
def tips_below_mutations(ts: tskit.TreeSequence, groups: np.ndarray, mutations: np.ndarray) -> np.ndarray: ...
