import numpy as np

from argsample.model.arg import ARG
from argsample.model.model import Model

def leaf_odds(model: Model, arg: ARG, seed: int) -> np.ndarray: ...
