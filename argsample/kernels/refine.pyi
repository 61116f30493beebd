import numpy as np

from argsample.model.arg import ARG
from argsample.model.model import Model

NODE: np.dtype
EDGE: np.dtype
CHANGE: np.dtype

def refine(
    model: Model, arg: ARG, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]: ...
