"""Lets a public function take the fields of Options as keywords."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from dataclasses import fields
from functools import wraps
from typing import Any, TypeVar

from argsample.job.options import Options

R = TypeVar("R")


def takes_options(but: Collection[str] = ()) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """The function's last parameter, **keywords, shows in help() as those fields, and takes no others."""

    def decorate(function: Callable[..., R]) -> Callable[..., R]:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        added = [
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=field.type)
            for field in fields(Options)
            if field.name not in signature.parameters and field.name not in but
        ]
        signature = signature.replace(parameters=[*own, *added])

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> R:
            for name in keywords.keys() - signature.parameters.keys():
                from difflib import get_close_matches

                close = get_close_matches(name, signature.parameters, 1)
                hint = f"Did you mean {close[0]!r}?" if close else "help() lists those that it has."
                raise TypeError(f"{function.__name__}() has no keyword {name!r}. {hint}")
            return function(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return checked

    return decorate
