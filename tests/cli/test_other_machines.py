"""What differs on Windows, on Apple's GPUs and on read-only media, tried without them."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from helpers import CPU, ENROL, STREAM, AsMps, read_rows
from safetensors.torch import save_file

from rlgui.protocol.reid.settings import STRIPES
from rlgui.reid.encoders import stripes
from rlgui.reid.training.backbone import Backbone


@pytest.mark.parametrize("height", [2, 7, 14, 4 * STRIPES])
def test_stripes_of_any_height_need_no_adaptive_pooling(height):
    stage = torch.rand(2, 5, height, 3)
    rooted = torch.nn.functional.adaptive_avg_pool1d(stage.mean(3), STRIPES).transpose(1, 2).sqrt()
    with AsMps():
        found = stripes(stage)
    assert found == pytest.approx(
        torch.nn.functional.normalize(rooted, dim=2).flatten(1).numpy(), abs=1e-5
    )


def test_inception_can_be_tuned_on_crops(tmp_path):
    import timm

    save_file(timm.create_model("inception_v3").state_dict(), weights := tmp_path / "w.safetensors")
    backbone = Backbone({"architecture": "inception_v3"}, weights, CPU)
    assert backbone(np.zeros((1, 128, 64, 3), np.uint8)).shape == (1, 2048)


def test_output_in_a_narrow_encoding_does_not_crash():
    command = sys.executable, "-m", "rlgui", "benchmark"
    ran = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=False
    )
    assert (ran.returncode, b"\\u03b3" in ran.stdout) == (0, True)


def test_a_read_only_workspace_is_exported_and_left_alone(rlgui, tmp_path, monkeypatch):
    rlgui("verify", ENROL, STREAM, "--workspace", "a #1", "--out", "o.csv")
    before = (tmp_path / "a #1").stat().st_mtime_ns
    # The rights themselves would not stop root.
    monkeypatch.setattr(
        "rlgui.store.workspace.os.access", lambda path, _: path != tmp_path / "a #1"
    )
    assert rlgui("export", "--workspace", "a #1", "--out", "e.csv")[0] == 0
    assert len(read_rows(tmp_path / "e.csv")) == len(read_rows(STREAM))
    assert (tmp_path / "a #1").stat().st_mtime_ns == before
