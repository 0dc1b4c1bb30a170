"""The models that rlgui can fetch from their makers. It is light, so that `--help` is quick."""

from dataclasses import dataclass
from pathlib import Path

from rlgui.files import data_folder

_YOLOX = "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0"
_YOLOX_TERMS = "Apache-2.0, by Megvii"


@dataclass(frozen=True)
class PublishedModel:
    name: str
    about: str
    terms: str
    url: str
    digest: str  # SHA-256

    @property
    def path(self) -> Path:
        return data_folder() / "models" / f"{self.name}.onnx"


# The first that has been fetched is the default detector on a CPU.
MODELS = {
    each.name: each
    for each in (
        PublishedModel(
            "yolox-nano",
            "A detector of people that is fast on a CPU; 4 MB",
            _YOLOX_TERMS,
            f"{_YOLOX}/yolox_nano.onnx",
            "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d",
        ),
        PublishedModel(
            "yolox-tiny",
            "A larger detector of the same kind; 20 MB",
            _YOLOX_TERMS,
            f"{_YOLOX}/yolox_tiny.onnx",
            "427cc366d34e27ff7a03e2899b5e3671425c262ea2291f88bb942bc1cc70b0f7",
        ),
    )
}
FAST_DETECTOR = MODELS["yolox-nano"]
