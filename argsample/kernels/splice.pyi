from collections.abc import Sequence

import numpy as np

from argsample.model.arg import ARG
from argsample.model.model import Model

def split(model: Model, arg: ARG, cuts: Sequence[float] | np.ndarray) -> list[ARG]: ...
