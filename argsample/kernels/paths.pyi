import numpy as np

def draw_path(
    start: np.ndarray, transitions: np.ndarray, likelihoods: np.ndarray, seed: int
) -> np.ndarray: ...
