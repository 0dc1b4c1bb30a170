"""Finds a timm network's files: in a folder, in the Hugging Face cache, or by download."""

import io
import json
import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError
from huggingface_hub.errors import RepositoryNotFoundError as NoRepository
from tqdm import tqdm

from rlgui.errors import InputError, RlguiError
from rlgui.jobs import Job, Progress, in_thread
from rlgui.protocol.reid.settings import DEFAULT_ENCODER

CONFIG, WEIGHTS = "config.json", "model.safetensors"

logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


def find_network(name: str) -> Job[tuple[dict[str, Any], Path]]:
    """The configuration and the weights file of a folder, a timm name or a hub repository."""
    paths = []
    for file in (CONFIG, WEIGHTS):
        if not Path(name).is_dir():
            paths.append((yield from _from_hub(name, file)))
        elif (Path(name) / file).is_file():
            paths.append(Path(name) / file)
        else:
            raise InputError(name, f"has no {file}; an encoder's folder needs {CONFIG}, {WEIGHTS}")
    with suppress(OSError, ValueError):
        config = json.loads(paths[0].read_bytes())
        if isinstance(config, dict) and isinstance(config.get("architecture"), str):
            return config, paths[1]
    raise InputError(paths[0], "is not a timm configuration: it names no 'architecture'")


def _from_hub(name: str, file: str) -> Job[Path]:
    repository = name if "/" in name else f"timm/{name}"
    try:
        if isinstance(cached := try_to_load_from_cache(repository, file), str):
            return Path(cached)
        return (yield from _download(repository, file))
    except (HFValidationError, NoRepository, RemoteEntryNotFoundError) as error:
        raise RlguiError(
            f"The encoder '{name}' is neither a folder nor a timm network on Hugging Face with a "
            f"{file}. Give the whole name, such as {DEFAULT_ENCODER}."
        ) from error
    # The client raises its transport's own errors when a connection fails midway.
    except Exception as error:
        raise RlguiError(
            f"The encoder '{name}' is not on this machine and could not be downloaded "
            f"({type(error).__name__}). Connect to the internet once; or on another machine save "
            f"{CONFIG} and {WEIGHTS} from https://huggingface.co/{repository} in a folder, and "
            "give that folder as the encoder."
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

    fetch = partial(hf_hub_download, repository, file, tqdm_class=Meter)
    return Path(str((yield from in_thread(fetch, progress))))
