"""Simulated operators. From whether a claim is genuine and was accepted, to the answer if any."""

from collections.abc import Callable

from rlgui.engine.verify.simulated_operator import SimulatedOperator

Operator = Callable[[bool, bool], bool | None]


def truthful(genuine: bool, accepted: bool) -> bool:
    return genuine


def away(genuine: bool, accepted: bool) -> None:
    return None


def repeats_model(genuine: bool, accepted: bool) -> bool:
    return accepted


def always_yes(genuine: bool, accepted: bool) -> bool:
    return True


def erring(rate: float, seed: int) -> Operator:
    operator = SimulatedOperator[bool](rate, seed)
    return lambda genuine, _: operator.confirms(True, genuine)
