"""Compiles the few loops that run for every sample. The result is cached on disk."""

import pickle
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    # A saved model is a user's file, so an index in it must not be able to crash the engine.
    return _compiled(function, boundscheck=True)


def vectorised(function: Function) -> Function:
    """For a loop whose indices come from lengths that it has checked, and so can go unchecked."""
    return _compiled(function, boundscheck=False, fastmath={"reassoc"})


def _compiled(function: Function, **options: Any) -> Function:
    try:
        dispatcher: Any = numba.njit(function, cache=True, error_model="numpy", **options)
    except RuntimeError:  # neither the package's folder nor the user's can be written
        return cast(Function, numba.njit(function, error_model="numpy", **options))
    cache, load = dispatcher._cache, dispatcher._cache.load_overload

    def load_unless_damaged(*signature: Any) -> Any:
        """A power cut can leave the cache's files empty, and numba would fail on them for ever."""
        try:
            return load(*signature)
        except (EOFError, pickle.UnpicklingError):
            return cache.flush()

    cache.load_overload = load_unless_damaged
    return cast(Function, dispatcher)
