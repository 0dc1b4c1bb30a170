"""The arrays and saved states that cross module boundaries."""

import base64
import json
from importlib.resources.abc import Traversable
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray


class AsText:
    """Has pydantic carry an array as its type, shape and bytes, without loading pydantic here."""

    def __get_pydantic_core_schema__(self, *_: object) -> Any:
        from pydantic_core import core_schema

        writing = core_schema.plain_serializer_function_ser_schema(_write)
        text = core_schema.str_schema()
        return core_schema.no_info_after_validator_function(_read, text, serialization=writing)


def _write(array: NDArray[Any]) -> str:
    # Not as a .npy file, whose header takes longer to read than a card's arrays do.
    content = base64.b64encode(array.tobytes()).decode()
    return f"{json.dumps([dtype_to_descr(array.dtype), array.shape])} {content}"


def _read(text: str) -> Any:
    header, _, content = text.rpartition(" ")
    kind, shape = json.loads(header)
    return np.frombuffer(bytearray(base64.b64decode(content)), descr_to_dtype(kind)).reshape(shape)


Floats: TypeAlias = Annotated[NDArray[np.floating[Any]], AsText()]
Ints: TypeAlias = Annotated[NDArray[np.integer[Any]], AsText()]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = Annotated[NDArray[np.uint8], AsText()]  # ending in (height, width, RGB)

# Nested string-keyed dicts whose leaves are arrays or JSON values: all that a checkpoint can hold.
State: TypeAlias = dict[str, Any]


def packaged(resource: Traversable) -> dict[str, Floats]:
    """Weights that come with rlgui."""
    with resource.open("rb") as file:
        return dict(np.load(file, allow_pickle=False))
