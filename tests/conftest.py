import json
import os
import sys
import threading
from contextlib import closing

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest
import torch
from footage import blob_detector, passing
from hypothesis import HealthCheck, settings
from safetensors.torch import save_file
from service import Service

from rlgui.cli import main
from rlgui.engine.compute import use_one_core
from rlgui.store.workspace import Workspace

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
use_one_core()


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test may touch the real preferences or the real default workspace."""
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setattr("rlgui.files.user_data_path", lambda *_, **__: tmp_path / "home/rlgui")
    monkeypatch.setattr(
        "rlgui.ui.preferences.user_config_path", lambda *_, **__: tmp_path / "home/rlgui"
    )


@pytest.fixture(autouse=True)
def no_leaked_worker():
    yield
    assert not [thread for thread in threading.enumerate() if thread.name == "rlgui-worker"]


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture
def network(tmp_path):
    """An untrained timm network, saved as the hub would have it."""
    import timm

    folder = tmp_path / "network"
    folder.mkdir()
    torch.manual_seed(0)
    weights = timm.create_model("resnet10t", zero_init_last=False).state_dict()
    for name in (name for name in weights if name.endswith("running_var")):
        weights[name].uniform_(0.5, 1.5)
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"architecture": "resnet10t"}))
    return folder


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    """Two cameras, the second of which misses one person, and a detector that finds them."""
    folder = tmp_path_factory.mktemp("videos")
    lobby = passing(folder / "lobby.mp4", [0, 1, 2, 3, 4, 0, 1], "2026-03-01T09:00:00Z")
    return lobby, passing(folder / "yard.mp4", [3, 2, 1, 0, 2, 3]), blob_detector(folder / "d.onnx")


@pytest.fixture
def service(tmp_path):
    with closing(Service(tmp_path / "served")) as running:
        running.enrol()
        yield running


@pytest.fixture
def rlgui(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rlgui", *map(str, arguments)])
        with pytest.raises(SystemExit) as leaving:
            main()
        printed = capsys.readouterr()
        return leaving.value.code, printed.out + printed.err

    return run
