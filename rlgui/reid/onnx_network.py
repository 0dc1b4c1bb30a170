"""Runs an ONNX file on pictures."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from rlgui.arrays import Floats
from rlgui.errors import InputError, first_line


class OnnxNetwork:
    """This is one that takes pictures. `usual` is their size, where the file leaves that open."""

    def __init__(self, path: Path, purpose: str, usual: tuple[int, int]) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options, self.path, self._purpose = onnxruntime.SessionOptions(), path, purpose
        options.log_severity_level = 4
        # Unlike the other numerical libraries, it does not read this by itself.
        if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
            options.intra_op_num_threads = int(threads)
        with self._explaining():
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            [self._input] = self._session.get_inputs()
            batch, _, height, width = (n if isinstance(n, int) else 0 for n in self._input.shape)
        self._batch, self.size = batch, (height or usual[0], width or usual[1])

    def run(self, pictures: Floats) -> Floats:
        """Runs pictures of shape (pictures, 3, height, width).

        A file may be fixed to one number of them.
        """
        count, outputs = self._batch or len(pictures), []
        with self._explaining():
            for start in range(0, len(pictures), count):
                batch = pictures[np.arange(start, start + count).clip(max=len(pictures) - 1)]
                kind = np.float16 if "float16" in self._input.type else np.float32
                given = {self._input.name: np.ascontiguousarray(batch, kind)}
                outputs.append(self._session.run(None, given)[0])
            return np.concatenate(outputs, dtype=np.float32)[: len(pictures)]

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        # onnxruntime's errors have no base of their own.
        except Exception as error:
            cause = f"cannot be run as {self._purpose}: {first_line(error)[-200:]}"
            raise InputError(self.path, cause) from error
