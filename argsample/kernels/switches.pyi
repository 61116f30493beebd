import numpy as np

from argsample.model.arg import ARG
from argsample.model.model import Model

def trade_names(model: Model, arg: ARG, tied: np.ndarray, seed: int) -> tuple[ARG, np.ndarray]: ...
