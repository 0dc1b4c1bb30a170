"""Finds an encoder's or a detector's files: in a folder, or on Hugging Face."""

import io
import json
import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError
from huggingface_hub.errors import RepositoryNotFoundError as NoRepository
from tqdm import tqdm

from rlgui.errors import InputError, RlguiError
from rlgui.files import data_folder
from rlgui.jobs import Job, Progress, in_thread
from rlgui.protocol.reid.footage import HUB_DETECTOR
from rlgui.protocol.reid.settings import DEFAULT_ENCODER

CONFIG, WEIGHTS, PROCESSOR = "config.json", "model.safetensors", "preprocessor_config.json"
TOKENIZER = "tokenizer.json"
DESCRIBER = "google/siglip-base-patch16-224"


class _Kind(NamedTuple):
    name: str
    example: str
    files: tuple[str, ...]


_ENCODER = _Kind("encoder", DEFAULT_ENCODER, (CONFIG, WEIGHTS))
_DESCRIBER = _Kind("model for descriptions", DESCRIBER, (CONFIG, TOKENIZER, WEIGHTS))
_DETECTOR = _Kind("detector", HUB_DETECTOR, (CONFIG, PROCESSOR, WEIGHTS))

# The defaults are pinned, so that a change on the hub cannot change anyone's results.
_REVISIONS = {
    DESCRIBER: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    HUB_DETECTOR: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    f"timm/{DEFAULT_ENCODER}": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
}

logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


def find_network(name: str) -> Job[tuple[dict[str, Any], Path]]:
    """The configuration and the weights file of a folder, a timm name or a hub repository."""
    paths = []
    for file in (CONFIG, WEIGHTS):
        if not Path(name).is_dir():
            paths.append((yield from _from_hub(name, file, _ENCODER)))
        elif (Path(name) / file).is_file():
            paths.append(Path(name) / file)
        else:
            raise InputError(name, f"has no {file}; an encoder's folder needs {CONFIG}, {WEIGHTS}")
    with suppress(OSError, ValueError):
        config = json.loads(paths[0].read_bytes())
        if isinstance(config, dict) and isinstance(config.get("architecture"), str):
            return config, paths[1]
    raise InputError(paths[0], "is not a timm configuration: it names no 'architecture'")


def find_detector(name: str) -> Job[Path]:
    """Returns an ONNX file, or a folder that holds a transformers model."""
    if (path := Path(name)).is_file():
        return path
    if path.suffix.lower() == ".onnx":
        raise InputError(path, "there is no such file")
    if path.is_dir():
        if missing := [file for file in _DETECTOR.files if not (path / file).is_file()]:
            cause = f"has no {missing[0]}; a detector's folder needs {', '.join(_DETECTOR.files)}"
            raise InputError(path, cause)
        return path
    for file in _DETECTOR.files:
        path = yield from _from_hub(name, file, _DETECTOR)
    return path.parent


def find_describer() -> Job[Path]:
    """Returns a folder that holds SigLIP: the one that the user has filled, or else the hub's."""
    own = data_folder() / "models" / "siglip"
    if all((own / file).is_file() for file in _DESCRIBER.files):
        return own
    for file in _DESCRIBER.files:
        path = yield from _from_hub(DESCRIBER, file, _DESCRIBER, f"the folder {own}")
    return path.parent


def hub_version(name: str) -> str:
    return f"{name} (revision {_REVISIONS[name]})" if name in _REVISIONS else name


def _from_hub(name: str, file: str, kind: _Kind, place: str = "") -> Job[Path]:
    repository = name if "/" in name else f"timm/{name}"
    try:
        if isinstance(
            cached := try_to_load_from_cache(repository, file, revision=_REVISIONS.get(repository)),
            str,
        ):
            return Path(cached)
        return (yield from _download(repository, file))
    except (HFValidationError, NoRepository, RemoteEntryNotFoundError) as error:
        raise RlguiError(
            f"The {kind.name} '{name}' is neither a folder nor a network on Hugging Face with a "
            f"{file}. Give the whole name, such as {kind.example}."
        ) from error
    # The client raises its transport's own errors when a connection fails midway.
    except Exception as error:
        raise RlguiError(
            f"The {kind.name} '{name}' is not on this machine and could not be downloaded "
            f"({type(error).__name__}). Connect to the internet once; or on another machine save "
            f"{' and '.join(kind.files)} from https://huggingface.co/{repository} in "
            f"{place or f'a folder, and give that folder as the {kind.name}'}."
        ) from error


def _download(repository: str, file: str) -> Job[Path]:
    bars: list[Any] = []

    class Meter(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})
            bars.append(self)

    def progress() -> Progress:
        share = bars[-1].n / bars[-1].total if bars and bars[-1].total else 0
        return Progress(f"Downloading {repository}", share)

    fetch = partial(
        hf_hub_download, repository, file, revision=_REVISIONS.get(repository), tqdm_class=Meter
    )
    return Path(str((yield from in_thread(fetch, progress))))
