"""A nested state as the bytes of a safetensors file, so that nothing is ever pickled."""

import json
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from rlgui.arrays import State

_OUTLINE = "outline"


def pack(state: State) -> bytes:
    arrays: dict[str, Any] = {}

    def set_aside(array: np.ndarray[Any, Any]) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = np.ascontiguousarray(array)
        return {"$array": name}

    outline = json.dumps(state, default=set_aside).encode()
    return save(arrays | {_OUTLINE: np.frombuffer(outline, np.uint8)})


def unpack(packed: bytes) -> State:
    """Raises ValueError if the bytes are damaged."""

    def take_back(node: State) -> Any:
        return np.array(arrays[node["$array"]]) if "$array" in node else node

    try:
        arrays = load(packed)
        state: State = json.loads(arrays[_OUTLINE].tobytes(), object_hook=take_back)
    except (SafetensorError, KeyError) as error:
        raise ValueError(str(error)) from error
    return state
