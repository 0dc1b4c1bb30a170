"""Features of frames, kept by the encoder and by the content of the frame's file."""

import numpy as np
from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from rlgui.arrays import Floats
from rlgui.store.schema import features
from rlgui.store.workspace import Workspace

PRECISION = np.dtype("<f2")


class FeatureCache:
    def __init__(self, workspace: Workspace, encoder: str) -> None:
        self._workspace = workspace
        self._encoder = encoder

    def get(self, digests: list[str]) -> dict[str, Floats]:
        which = features.c.encoder == self._encoder, features.c.digest.in_(digests)
        rows = self._workspace.read(select(*features.c["digest", "vector"]).where(*which))
        return {row.digest: np.frombuffer(row.vector, PRECISION) for row in rows}

    def put(self, vectors: dict[str, Floats]) -> None:
        rows = [
            {"encoder": self._encoder, "digest": digest, "vector": vector.tobytes()}
            for digest, vector in vectors.items()
        ]
        self._workspace.write(insert(features).on_conflict_do_nothing(), rows)
        self._workspace.commit()
