"""`rlgui cameras`, and who may add one."""

import pytest
from live import IN_A_URL

from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.store.reid.addresses import read_addresses
from rlgui.store.reid.live_log import list_live_cameras
from rlgui.store.workspace import Workspace

ADDRESS = f"rtsp://viewer:{IN_A_URL}@127.0.0.1:1/live"


@pytest.fixture
def add(rlgui, videos):
    stand_ins = "--detector", videos[2], "--encoder", "colour"
    return lambda *words: rlgui("cameras", "add", *words[:2], *stand_ins, *words[2:])


def test_cameras_are_added_masked_listed_and_removed(rlgui, add, tmp_path):
    assert "Added the camera 'door'" in add("door", ADDRESS, "--mask", "0,0,0.5,1")[1]
    (tmp_path / "recorder").mkdir()
    assert add("yard", "recorder")[0] == 0
    assert "Changed the camera 'door'" in add("door", ADDRESS.replace(":1/", ":2/"))[1]
    assert "2 masks" in rlgui("cameras", "mask", "yard", "0,0,1,0.1", "0.9,0,1,1")[1]
    door, yard = (line.split() for line in rlgui("cameras", "list")[1].splitlines()[1:])
    assert door[:6] == ["door", "rtsp://127.0.0.1:2/…", "1", "1", "Not", "watched:"]
    assert yard[:4] == ["yard", str(tmp_path / "recorder"), "1", "2"]
    assert (tmp_path / "home/rlgui/workspace/cameras.json").stat().st_mode & 0o077 == 0
    assert rlgui("cameras", "remove", "door")[0] == 0
    assert "There is no camera 'door'" in rlgui("cameras", "remove", "door")[1]
    trail = rlgui("audit", "list")[1]
    assert ("add camera" in trail, "remove camera" in trail, "viewer" in trail) == (
        True,
        True,
        False,
    )
    assert "after 7 days" in rlgui("retention")[1]
    assert "after 3 days" in rlgui("retention", "--live", 3)[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("door", ADDRESS, "--mask", "0,0,320,128"), "shares of the picture"),
        (("door", ADDRESS, "--detector", "missing.onnx"), "missing.onnx"),
        (("door", ADDRESS, "--session", 9), "no case 9"),
        (("door", ADDRESS.removeprefix("rtsp://")), "not a camera's address"),
        ((ADDRESS, "."), "cannot be an address"),
        (("door", ADDRESS + "x" * 2000), "2,000"),
    ],
)
def test_a_mistake_adds_nothing_and_shows_no_password(rlgui, add, words, cause):
    code, said = add(*words)
    assert (bool(code), cause in said, IN_A_URL in said) == (True, True, False), said
    assert "127.0.0.1" not in rlgui("cameras", "list")[1]


def test_what_is_not_given_again_stays_as_it_was(rlgui, add, videos, tmp_path, monkeypatch):
    monkeypatch.setattr("typer.prompt", lambda *_, **__: "")
    assert "Give the camera's address" in rlgui("cameras", "add", "door")[1]
    add("door", ADDRESS, "--cluster", "tcp://127.0.0.1:1")
    assert rlgui("cameras", "add", "door", "--looks", 3, "--cluster", "")[0] == 0
    with Workspace(tmp_path / "home/rlgui/workspace", writable=False) as workspace:
        assert list_live_cameras(workspace)[0].detection == DetectorSettings(str(videos[2]), 3)
        assert read_addresses(workspace) == {"door": ADDRESS}


def test_files_go_into_a_case_of_their_own(rlgui, add, videos):
    add("door", ADDRESS)
    stand_ins = "--detector", videos[2], "--encoder", "colour"
    link = "reid", "link", videos[0], *stand_ins, "--out", "o.csv"
    assert "Session 2:" in rlgui(*link)[1]
    assert "Session 1:" in rlgui(*link, "--session", 1)[1]


def test_no_token_adds_a_camera_or_sees_its_address(service, rlgui, add):
    refused = service.ask("chief", "POST /consoles/add-camera", name="door", address=ADDRESS)
    assert refused.status_code in (403, 404)
    assert add("door", ADDRESS, "--workspace", service.path)[0] == 0
    listed = service.ask("day", "POST /consoles/list-cameras", pictures=True)
    assert ("door" in listed.text, "127.0.0.1" in listed.text) == (True, False)
