"""Each odd file or folder works, or is named in a message."""

import shutil

import numpy as np
import pytest
import torch
from footage import Footage, draw, matched, save_image
from helpers import CPU

from rlgui.engine.cameras.features import Features
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras import weights
from rlgui.inputs.cameras.folders import Scan
from rlgui.inputs.cameras.frames import read_frame
from rlgui.jobs import finish

BLUE = np.full((9, 5, 3), (255, 0, 0), np.uint8)


def test_frames_are_in_natural_order_under_any_name(tmp_path):
    draw(tmp_path, people=1, frames=11, names="Zoë 行人 {}")
    [tracklet] = finish(Scan().camera(tmp_path / "a"))
    assert tracklet.name == "Zoë 行人 0"
    assert tracklet.files[8:] == ("frame9.png", "frame10.png", "frame11.png")


@pytest.mark.parametrize(
    ("image", "pixel"),
    [
        (BLUE, [0, 0, 255]),
        (np.full((9, 5), 77, np.uint8), [77, 77, 77]),
        (np.uint16(BLUE) * 257, [0, 0, 255]),
        (np.dstack([BLUE, np.full((9, 5), 255, np.uint8)]), [0, 0, 255]),
        (np.dstack([BLUE, np.zeros((9, 5), np.uint8)]), [128, 128, 128]),
    ],
    ids=["colour", "grey", "16 bits", "opaque", "transparent"],
)
def test_every_kind_of_image_becomes_rgb(tmp_path, image, pixel):
    frame, _ = read_frame(save_image(tmp_path / "é.png", image))
    assert (frame.shape, frame[0, 0].tolist()) == ((9, 5, 3), pixel)


def test_what_is_left_out_is_named_and_the_rest_is_matched(tmp_path, workspace):
    source, camera = draw(tmp_path), tmp_path / "a"
    (camera / "p0/frame1.png").write_bytes((camera / "p0/frame1.png").read_bytes()[:200])
    (camera / "p0/notes.txt").write_text("seen at noon")
    (camera / "p0/nothing.jpg").touch()
    (camera / "p0/Thumbs.db").touch()
    (camera / "empty").mkdir()
    save_image(camera / "stray.png", BLUE)
    save_image(camera / "p1/large.jpg", np.zeros((300, 211), np.uint8))
    for frame in sorted((camera / "p2").iterdir())[1:]:
        frame.unlink()
    session = matched(workspace, source)
    warnings = session.record.source.warnings
    for name in ("frame1.png", "notes.txt", "nothing.jpg", "empty", "stray.png"):
        assert sum(f"{name}: " in warning for warning in warnings) == 1
    assert len(warnings) == 5
    assert [each.length for each in session.features.tracklets[:3]] == [11, 13, 1]
    assert all(q.best.query_name == q.best.gallery_name for q in session.queries.values())


def test_folders_that_cannot_be_used(tmp_path, workspace):
    with pytest.raises(InputError, match="absent: there is no such folder"):
        finish(Scan().camera(tmp_path / "absent"))
    source = draw(tmp_path, people=1)
    with pytest.raises(InputError, match="p0: has no tracklets"):
        finish(Scan().camera(tmp_path / "a/p0"))
    with pytest.raises(RlguiError, match="Calibrating on the footage needs 4"):
        matched(workspace, source)


def test_features_are_cached_by_content_and_encoded_only_when_read(tmp_path, workspace):
    first = matched(workspace, draw(tmp_path / "one", frames=40))
    again = matched(workspace, draw(tmp_path / "two", frames=40, names="copy{}"))
    assert 0 < first.features.encoded < 0.6 * 16 * 40
    assert again.features.encoded == 0
    assert again.queries[0].best.score == first.queries[0].best.score


def test_own_arrays_stand_in_for_frames(tmp_path, workspace):
    session = matched(workspace, Footage(10).save(tmp_path))
    assert session.features.identity == "arrays@64"
    assert all(q.best.query_name == q.best.gallery_name for q in session.queries.values())


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones((3, 5)), "has 5 features, but"),
        (np.array([[0.0] * 64, [np.nan] * 64]), "row 2: has NaN"),
        (np.ones((2, 2, 2)), "it needs numbers of shape"),
        (np.array([{}], object), "is not an array of numbers"),
    ],
)
def test_bad_arrays(tmp_path, workspace, array, message):
    source = Footage(10).save(tmp_path)
    np.save(tmp_path / "b/p3.npy", array)
    with pytest.raises(InputError, match=rf"p3\.npy.*{message}"):
        matched(workspace, source)


def test_an_encoder_that_cannot_be_downloaded_says_what_to_do(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(weights, "hf_hub_download", offline)
    with pytest.raises(RlguiError, match=r"could not be downloaded.*give that folder"):
        finish(weights.find_network("absent.in1k"))


def encoded(tmp_path, network, device=CPU):
    draw(tmp_path, people=2, frames=2)
    tracklets = finish(Scan().camera(tmp_path / "a"))
    features = finish(Features.open(tracklets, str(network), device))
    return finish(features.fetch(np.array([0, 0, 1]), np.array([0, 1, 0])))


def test_a_network_loads_from_a_folder(tmp_path, network):
    first, again, other = encoded(tmp_path, network)
    assert len(first) == 8 * (64 + 128 + 256)
    assert np.linalg.norm(first - again) < np.linalg.norm(first - other)
    shutil.copy(network / "config.json", network / "model.safetensors")
    with pytest.raises(InputError, match="cannot be loaded as an encoder"):
        encoded(tmp_path, network)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_cuda_encodes_as_the_cpu_does(tmp_path, network):
    on_gpu = encoded(tmp_path, network, torch.device("cuda"))
    assert on_gpu == pytest.approx(encoded(tmp_path, network), abs=0.03)


def test_folding_and_bfloat16_keep_the_features(tmp_path, network, monkeypatch):
    quick = encoded(tmp_path, network)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    halved = encoded(tmp_path, network)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    monkeypatch.setattr("rlgui.reid.encoders.fold_batch_norms", lambda *_: None)
    plain = encoded(tmp_path, network)
    assert max(np.abs(each - plain).mean() for each in (quick, halved)) < 2e-3
