from argsample.model.arg import ARG
from argsample.model.model import Model

def first_fault(model: Model, arg: ARG) -> str | None: ...
