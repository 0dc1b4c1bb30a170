"""Finds the people in one picture: with a transformers model, or with a YOLOX file."""

from pathlib import Path
from typing import Any, Protocol

import cv2
import numpy as np
import torch

from rlgui.arrays import Floats, Pixels
from rlgui.errors import InputError, first_line
from rlgui.inputs.cameras.frames import resized
from rlgui.inputs.video.boxes import overlaps
from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.reid.networks import fold_batch_norms
from rlgui.reid.onnx_network import OnnxNetwork

_PEOPLE = {"person", "pedestrian", "people", "human"}
_STRIDES, _PADDING, _YOLOX_SIDE = (8, 16, 32), 114, 416
_SAME_BOX = 0.7
# A reach, in the `height` of the settings. They hold for people who are 60 pixels high or more.
_WIDE_REACH, _SQUARE_REACH = (1.35, 2.4), 1.6
# Doubtful, sure and certain. DETR gives a tripod 0.9, where the others give a person 0.6.
_SOFTMAX_SCORES, _SIGMOID_SCORES = (0.5, 0.96, 0.986, 1), (0.2, 0.5, 0.8, 1)
_SOFTMAX_MODELS = "detr", "yolos", "table-transformer"


class Detector(Protocol):
    reach: tuple[int, int]  # the height and width of the largest picture that it sees well

    def find(self, picture: Pixels) -> Floats:
        """A row for each person: left, top, right, bottom, and a score that is 0.5 where sure."""


def load_detector(path: Path, height: int, device: torch.device) -> Detector:
    return (
        YoloxDetector(path, height)
        if path.is_file()
        else TransformersDetector(path, height, device)
    )


class TransformersDetector:
    def __init__(self, folder: Path, height: int, device: torch.device) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        local = {"local_files_only": True, "trust_remote_code": False}
        try:
            self._processor: Any = transformers.AutoImageProcessor.from_pretrained(folder, **local)
            model: Any = transformers.AutoModelForObjectDetection.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, **local
            )
        # transformers raises many kinds of error for a folder that does not fit.
        except Exception as error:
            cause = f"cannot be loaded as a detector: {first_line(error)[:200]}"
            raise InputError(folder, cause) from error
        labels = model.config.id2label
        self._people = [at for at, label in labels.items() if label.lower() in _PEOPLE]
        if not (people := self._people or list(labels)[: len(labels) == 1]):
            raise InputError(folder, "is a detector that has no class 'person'")
        self._people, self._height, self._device = people, height, device
        softmax = model.config.model_type in _SOFTMAX_MODELS
        self._scores = _SOFTMAX_SCORES if softmax else _SIGMOID_SCORES
        fold_batch_norms(model.eval())
        # It stays in float32, since in bfloat16 a box would move in steps of several pixels.
        self._model = model.to(device, memory_format=torch.channels_last)
        self.reach = round(_WIDE_REACH[0] * height), round(_WIDE_REACH[1] * height)

    def find(self, picture: Pixels) -> Floats:
        shape, size, options = picture.shape[:2], self._processor.size, {}
        canvas = shape
        # A model that has one size of its own keeps it. The others would enlarge to 800 pixels.
        if size.get("shortest_edge"):
            shrink, options = min(self._height / min(shape), 1), {"do_resize": False}
            picture = resized(picture, *(max(round(side * shrink), 32) for side in shape))
            options["do_pad"] = False
        elif size.get("max_height"):
            # Padded here, so that it is known what the boxes are shares of.
            sides = np.array([size["max_height"], size["max_width"]])
            canvas = tuple(np.ceil(sides * (shape / sides).max()).astype(int).tolist())
            picture = np.pad(
                picture,
                [(0, max(a - b, 0)) for a, b in zip((*canvas, 3), picture.shape, strict=True)],
            )
        given = self._processor(
            picture, return_tensors="pt", input_data_format="channels_last", **options
        )
        pixels = given["pixel_values"].to(self._device, memory_format=torch.channels_last)
        with torch.no_grad():
            output = self._model(pixel_values=pixels)
        [found] = self._processor.post_process_object_detection(output, self._scores[0], [canvas])
        rows = torch.hstack([found["boxes"], found["scores"][:, None]]).cpu().numpy()
        return _tidied(rows[np.isin(found["labels"].cpu(), self._people)], shape, self._scores)


class YoloxDetector:
    def __init__(self, path: Path, usual_height: int) -> None:
        self._network = OnnxNetwork(path, "a YOLOX detector", (_YOLOX_SIDE, _YOLOX_SIDE))
        height, width = self._network.size
        # Its own size is fixed, so a greater height has it look at smaller tiles.
        shrink = _SQUARE_REACH * DetectorSettings.height**2 / usual_height / _YOLOX_SIDE
        self.reach = round(height * shrink), round(width * shrink)
        cells = [
            (x, y, stride)
            for stride in _STRIDES
            for y in range(height // stride)
            for x in range(width // stride)
        ]
        self._cells = np.array(cells, np.float32)
        blank = self._network.run(np.zeros((1, 3, height, width), np.float32))
        if len(shape := blank.shape) != 3 or shape[1] != len(cells) or shape[2] < 6:
            cause = f"gives {shape}, where a YOLOX detector gives (1, {len(cells)}, 85)"
            raise InputError(path, cause)
        # Some exports give boxes in pixels, and the others offsets from each cell.
        self._in_pixels = bool(np.median(blank[0, :, 0]) > width / 8)

    def find(self, picture: Pixels) -> Floats:
        shape, size = picture.shape[:2], self._network.size
        scale = min(np.divide(size, shape))
        height, width = (max(int(side * scale), 1) for side in shape)
        canvas = np.full((*size, 3), _PADDING, np.float32)
        canvas[:height, :width] = cv2.resize(picture, (width, height))[..., ::-1]
        output = self._network.run(canvas.transpose(2, 0, 1)[None])[0]
        scores = output[:, 4] * output[:, 5]
        output, cells = output[(kept := scores >= _SIGMOID_SCORES[0])], self._cells[kept]
        centres, sizes = output[:, :2], output[:, 2:4]
        if not self._in_pixels:
            centres = (centres + cells[:, :2]) * cells[:, 2:]
            sizes = np.exp(sizes.clip(max=10)) * cells[:, 2:]
        centres, halves = centres / scale, sizes / scale / 2
        rows = np.column_stack([centres - halves, centres + halves, scores[kept]])
        return _tidied(rows, shape, _SIGMOID_SCORES, same_box=0.45)


def _tidied(
    rows: Floats, shape: tuple[int, ...], scores: tuple[float, ...], same_box: float = _SAME_BOX
) -> Floats:
    """Within the picture, each person once, and with scores on one scale for every model."""
    rows = rows[np.isfinite(rows).all(1)]
    rows = rows[np.argsort(-rows[:, 4], kind="stable")]
    rows[:, :4] = rows[:, :4].clip(0, np.tile(shape[::-1], 2))
    rows[:, 4] = np.interp(rows[:, 4], scores, _SIGMOID_SCORES)
    shared, kept = overlaps(rows, rows), list[int]()
    for at in range(len(rows)):
        if not (shared[at, kept] > same_box).any():
            kept.append(at)
    return rows[kept].astype(np.float32)
