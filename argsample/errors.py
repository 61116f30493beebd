"""The two ways in which argsample fails."""


class InputError(ValueError):
    """A file or a setting cannot be used. The message names the place, the cause and the remedy."""


class NumericalError(ArithmeticError):
    """A probability left the range of floating point. No result is returned in its place."""
