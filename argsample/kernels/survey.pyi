import numpy as np

from argsample.model.arg import ARG
from argsample.model.model import Model
from argsample.model.statistics import Statistics

def survey(model: Model, arg: ARG, probes: np.ndarray, seed: int, with_first_tree: bool) -> Statistics: ...
