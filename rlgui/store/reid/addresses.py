"""Keeps the cameras' whole addresses in a file of their own, which no backup or export reads."""

from pydantic import TypeAdapter

from rlgui.files import replacing
from rlgui.store.workspace import Workspace

_NAME, _ADDRESSES = "cameras.json", TypeAdapter(dict[str, str])


def read_addresses(workspace: Workspace) -> dict[str, str]:
    """A damaged file counts as empty, since an error would quote it."""
    try:
        return _ADDRESSES.validate_json((workspace.path / _NAME).read_bytes())
    except (OSError, ValueError):
        return {}


def set_address(workspace: Workspace, camera: str, address: str | None) -> None:
    """None removes it."""
    others = {name: each for name, each in read_addresses(workspace).items() if name != camera}
    with replacing(workspace.path / _NAME) as draft:
        draft.write_bytes(_ADDRESSES.dump_json(others | ({camera: address} if address else {})))
