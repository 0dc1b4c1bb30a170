"""A trained model as a folder: model.json, and the safetensors file that it names."""

import json
import re
import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import load, save

from rlgui import __version__
from rlgui.arrays import Floats, State
from rlgui.errors import InputError
from rlgui.files import replacing
from rlgui.inputs.cameras.frames import digest_of
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.model import Model
from rlgui.reid.space import Scatter

FORMAT = 2
DESCRIPTION = "model.json"
_OWN_ENCODER = "./encoder-"
_OWN_ENCODER_FOLDER = "encoder-[0-9a-f]{8}"

_KIND = "rlgui re-identification model"


@dataclass(frozen=True)
class Provenance:
    encoder: str  # as the user gave it
    encoder_identity: str
    people: int
    tracklets: int
    simulated: bool


def check_destination(folder: Path) -> None:
    """Checks the folder before training, so that a wrong name costs no run."""
    if folder.is_file():
        raise InputError(folder, "is a file; a model is saved as a folder")
    if (folder / DESCRIPTION).exists():
        _describe(folder)


def save_model(folder: Path, model: Model, provenance: Provenance) -> None:
    """The description is replaced last, so a failure leaves an earlier model whole."""
    groups = {"metric": vars(model.scatter), "agent": model.weights}
    content = save(
        {
            f"{group}.{name}": np.ascontiguousarray(array, np.float32)
            for group, arrays in groups.items()
            for name, array in arrays.items()
        }
    )
    earlier = _describe(folder).get("digest") if (folder / DESCRIPTION).exists() else None
    digest = digest_of(content)
    description = {"kind": _KIND, "format": FORMAT, "version": __version__, "digest": digest}
    description |= {"provenance": asdict(provenance), "settings": asdict(model.settings)}
    with replacing(_weights_path(folder, digest)) as draft:
        draft.write_bytes(content)
    with replacing(folder / DESCRIPTION) as draft:
        draft.write_text(json.dumps(description, indent=2), encoding="utf-8")
    if earlier not in (None, digest):
        _weights_path(folder, earlier).unlink(missing_ok=True)
    _clear_encoders(folder, provenance.encoder)


def save_encoder(folder: Path, config: State, weights: dict[str, Floats]) -> str:
    """Returns a tuned network, inside its model's folder. Returns its name for the provenance."""
    content = save(weights)
    name = _OWN_ENCODER + digest_of(content)[:8]
    # The names that timm gives them.
    for file, data in (
        ("model.safetensors", content),
        ("config.json", json.dumps(config).encode()),
    ):
        with replacing(folder / name / file) as draft:
            draft.write_bytes(data)
    return name


def load_model(folder: Path) -> tuple[Model, Provenance]:
    folder = folder.parent if folder.name == DESCRIPTION else folder
    description = _describe(folder)
    if description.get("format") not in (1, FORMAT):
        raise InputError(folder, "was saved by a newer rlgui. Upgrade to open it.")
    path = _weights_path(folder, description.get("digest"))
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error
    if digest_of(content) != description["digest"]:
        raise InputError(path, "is damaged. Copy the model again, or train it anew.")
    groups: dict[str, State] = {"metric": {}, "agent": {}}
    for key, array in load(content).items():
        group, name = key.split(".", 1)
        groups[group][name] = array
    try:
        settings = TypeAdapter(ReidSettings).validate_python(description["settings"])
        provenance = Provenance(**description["provenance"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(folder / DESCRIPTION, f"is damaged: {error}") from error
    if provenance.encoder.startswith(_OWN_ENCODER):
        provenance = replace(provenance, encoder=str(folder / provenance.encoder))
    if description["format"] == 1 and settings.profile == Profile.DEFAULT:
        groups["agent"] = {}  # its weights fit no network now, so the one that ships stands in
    return Model(settings, Scatter(**groups["metric"]), groups["agent"]), provenance


def _clear_encoders(folder: Path, in_use: str) -> None:
    """Those of earlier models, and of runs that were killed before they saved theirs."""
    kept = (folder / in_use).resolve()
    for path in folder.iterdir():
        if re.fullmatch(_OWN_ENCODER_FOLDER, path.name) and path.resolve() != kept:
            shutil.rmtree(path, ignore_errors=True)


def _describe(folder: Path) -> State:
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
    except OSError:
        cause = f"is not a model: there is no {DESCRIPTION} in it. 'rlgui reid train' makes one."
        raise InputError(folder, cause) from None
    except ValueError:
        description = None
    if not isinstance(description, dict) or description.get("kind") != _KIND:
        raise InputError(folder / DESCRIPTION, "is damaged, or does not describe an rlgui model")
    return description


def _weights_path(folder: Path, digest: object) -> Path:
    return folder / f"weights-{''.join(filter(str.isalnum, str(digest)))[:8]}.safetensors"
