"""Clocks for the speed benchmarks."""

import os
import subprocess
import sys
from collections.abc import Callable
from time import perf_counter

from rlgui.errors import RlguiError


def seconds(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def least_seconds(*works: Callable[[], object], rounds: int = 7) -> list[float]:
    """They take turns, so that a busy moment of the machine falls on all of them."""
    taken = [[seconds(work) for work in works] for _ in range(rounds)]
    return [min(each) for each in zip(*taken, strict=True)]


def python(*arguments: object, **environment: str) -> str:
    command = [sys.executable, *map(str, arguments)]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if ran.returncode:
        raise RlguiError(ran.stderr.strip().removeprefix("error: "))
    return ran.stdout


def torch_import_seconds() -> float:
    return seconds(lambda: python("-c", "import torch"))
