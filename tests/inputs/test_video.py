"""Reading video by time, finding people in it, and following them. The people are simulated."""

import hashlib
import os
import signal
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import cv2
import numpy as np
import pytest
import torch
from footage import SIZE, passing, write_video
from helpers import CPU

from rlgui.benchmark.reid.tracking import track_figures
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.video import detecting, detectors
from rlgui.inputs.video.cutting import Cutting, cut_videos, resume_folder
from rlgui.inputs.video.reading import Video
from rlgui.inputs.video.redaction import Redactor
from rlgui.inputs.video.scenes import TrackMetadata
from rlgui.inputs.video.tiles import find_people
from rlgui.inputs.video.tracking import Detection, Tracker
from rlgui.inputs.video.tracks import Box, read_tracks
from rlgui.jobs import finish
from rlgui.protocol.dqn import Device
from rlgui.protocol.models import MODELS
from rlgui.protocol.reid.footage import DetectorSettings


def cutting(video, out, detector, **more):
    job = Cutting(video, out, save_tracks=out.with_suffix(".txt"))
    return cut_videos([job], DetectorSettings(str(detector), **more), Device.CPU, print)


def figures(out, count):
    truth = {
        at: [Box(50 * at + step + 1, 31 + 3 * step, 31, 32, 64) for step in range(75)]
        for at in range(count)
    }
    return track_figures(read_tracks(out.with_suffix(".txt")).tracks, truth)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".h264"])
def test_a_frame_is_found_by_its_time_whatever_the_rate(tmp_path, suffix):
    times = np.cumsum([0] + [0.04] * 100 + [0.2] * 60 + [0.02] * 79).round(3).tolist()
    pictures = (np.full((*SIZE, 3), 8 * (at % 30), np.uint8) for at in range(240))
    with Video(write_video(tmp_path / f"é{suffix}", pictures, times)) as video:
        read = [frame.seconds for frame in video.frames()]
        assert suffix == ".h264" or read == pytest.approx(times, abs=2e-3)
        for at in (230, 17, 131, 132, 0):
            frame = next(video.frames(read[at]))
            assert (frame.seconds, round(frame.picture().mean() / 8)) == (read[at], at % 30)


def test_a_playlist_is_not_followed_to_an_address(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as own:
        address = f"http://127.0.0.1:{own.getsockname()[1]}/a.ts"
        lines = "#EXTM3U", "#EXT-X-TARGETDURATION:1", "#EXTINF:1,", address, "#EXT-X-ENDLIST"
        (tmp_path / "a.m3u8").write_text("\n".join(lines))
        with pytest.raises(InputError, match="is not a video"):
            Video(tmp_path / "a.m3u8")
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept()


def test_people_are_found_and_each_gets_one_track(videos, tmp_path):
    assert finish(cutting(videos[0], tmp_path / "out", videos[2])) == ([7], [])
    got = figures(tmp_path / "out", 7)
    assert min(got["Recall"], got["Precision"], got["IDF1"]) > 0.9 and got["Purity"] == 1
    assert not resume_folder(tmp_path / "out").exists()


def test_two_looks_a_second_still_follow_people(videos, tmp_path):
    assert finish(cutting(videos[0], tmp_path / "out", videos[2], looks=2))[0] == [7]


class SeesOnlyLargePeople:
    reach = 200, 300

    def __init__(self):
        self.looks = 0

    def find(self, picture):
        self.looks += 1
        boxes = cv2.connectedComponentsWithStats(np.uint8(picture[..., 0] > 200))[2][1:]
        found = [(x, y, x + w, y + h, 0.9) for x, y, w, h, _ in boxes if h > len(picture) / 10]
        return np.array(found, np.float32).reshape(-1, 5)


def test_only_what_moves_and_is_small_gets_a_closer_look():
    picture, detector = np.zeros((720, 1280, 3), np.uint8), SeesOnlyLargePeople()
    picture[100:500, 100:250] = 255
    moved = cv2.resize(picture[..., 0], (320, 180)) > 0
    assert (len(find_people(detector, picture, moved, np.zeros((0, 5)))), detector.looks) == (1, 1)
    picture[600:640, 900:915] = 255
    moved = cv2.resize(picture[..., 0], (320, 180)) > 0
    found = find_people(detector, picture, moved, np.zeros((0, 5)))
    assert (found[:, :4].tolist(), detector.looks) == (
        [[100, 100, 250, 500], [900, 600, 915, 640]],
        3,
    )
    standing = find_people(detector, picture, np.zeros_like(moved), found)
    assert standing.tolist() == found.tolist()


def test_a_yolox_file_that_gives_pixels_finds_the_same(videos, tmp_path):
    plain = detectors.load_detector(videos[2], 480, CPU)
    run, cells = detectors.OnnxNetwork.run, plain._cells

    def in_pixels(network, pictures):
        output = run(network, pictures)
        output[..., :2] = (output[..., :2] + cells[:, :2]) * cells[:, 2:]
        output[..., 2:4] = np.exp(output[..., 2:4]) * cells[:, 2:]
        return output

    with Video(videos[0]) as video:
        picture = next(video.frames(2.5)).picture()
    wanted = plain.find(picture)
    with patch.object(detectors.OnnxNetwork, "run", in_pixels):
        found = detectors.load_detector(videos[2], 480, CPU).find(picture)
    assert (wanted[:, 4] > 0.5).sum() == 2 and found == pytest.approx(wanted, abs=0.01)


def sharp_in(beside, searched=(0, 0), masks=(), stranger=False):
    scene = np.random.default_rng(0).integers(90, 130, (200, 200, 3), np.uint8)
    picture = scene.copy()
    picture[40:120, 160:190] += np.uint8(100 * stranger)
    cut = TrackMetadata("", {}, path=[(0, 60, 20, 120, 160)], beside=beside, searched=searched)
    redactor = Redactor(cut, cv2.blur(scene, (3, 3)), masks)
    return (redactor.redacted(picture, 0) == picture).all(2)


def test_redaction_hides_others_heads_and_spares_the_subjects_face_and_the_scene():
    behind, in_front, away = (0, 70, 20, 110, 120), (0, 50, 90, 90, 190), (0, 5, 20, 35, 90)
    sharp = sharp_in([behind, in_front, away])
    assert sharp[25:45, 81:99].all() and sharp[120:155, 65:115].all() and sharp[:, 130:].all()
    assert sharp[92:110, 62:88].mean() < 0.01 and sharp[20:90, 5:35].mean() < 0.01


def test_redaction_hides_whoever_the_detector_missed_and_the_users_masks():
    sharp = sharp_in([], masks=[(40, 195, 10, 170)], stranger=True)
    assert sharp[40:120, 160:190].mean() < 0.01 and sharp[170:195, 10:40].mean() < 0.01
    assert sharp[:160, :140].all()


def test_redaction_hides_all_else_where_it_is_not_known_who_was_there():
    sharp = sharp_in([], searched=None)
    assert sharp[55:155, 65:115].all() and sharp[:, 130:].mean() < 0.01


def test_a_model_is_fetched_checked_and_then_the_default(rlgui, videos, tmp_path, monkeypatch):
    (served := tmp_path / "served").mkdir()
    (served / "good.onnx").write_bytes(content := videos[2].read_bytes())
    (served / "bad.onnx").write_bytes(content[:-1])
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, digest = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(content).hexdigest()
        model = replace(MODELS["yolox-nano"], url=f"{url}/good.onnx", digest=digest)
        monkeypatch.setitem(MODELS, model.name, model)
        code, printed = rlgui("models", "get", "yolox-nano", "--from", f"{url}/bad.onnx")
        assert (code != 0, "Nothing was saved" in printed, model.path.exists()) == (
            True,
            True,
            False,
        )
        assert DetectorSettings().settled(on_a_cpu=True).detector == "facebook/detr-resnet-50"
        assert rlgui("models", "get", "yolox-nano")[0] == 0
        server.shutdown()
    assert str(model.path) in rlgui("models", "list")[1]
    assert DetectorSettings().settled(on_a_cpu=False).detector == "facebook/detr-resnet-50"
    printed = rlgui("tracklets", "video", videos[0], "--out", "cut", "--device", "cpu")[1]
    assert "Wrote 7 tracklets" in printed


def test_a_cluster_with_no_workers_says_so(videos, tmp_path):
    from distributed import LocalCluster

    options, told = {"host": "127.0.0.1", "dashboard_address": None}, []
    with LocalCluster(n_workers=0, local_directory=tmp_path, **options) as cluster:
        detection = DetectorSettings(str(videos[2]), cluster=cluster.scheduler_address)
        job = cut_videos([Cutting(videos[0], tmp_path / "out")], detection, Device.CPU, told.append)
        next(progress for progress in job if "Waiting for the cluster" in progress.task)
        job.close()
        secure = replace(detection, cluster=cluster.scheduler_address.replace("tcp", "tls"))
        with pytest.raises(RlguiError, match="No Dask scheduler answers"):
            finish(cut_videos([Cutting(videos[0], tmp_path / "out")], secure, Device.CPU, print))
    assert "has no workers" in told[0]


def test_a_shaking_camera_does_not_break_tracks(videos, tmp_path):
    video = passing(tmp_path / "shaky.mp4", [0, 1, 2], pan=24)
    assert finish(cutting(video, tmp_path / "out", videos[2]))[0] == [3]


def test_detections_with_no_ids_are_tracked(videos, tmp_path):
    rows = (f"{50 * at + s + 1},-1,{31 + 3 * s},31,32,64,0.9" for at in range(7) for s in range(75))
    (tmp_path / "det.txt").write_text("\n".join(rows))
    job = Cutting(
        videos[0], tmp_path / "out", tmp_path / "det.txt", save_tracks=tmp_path / "out.txt"
    )
    assert finish(cut_videos([job], DetectorSettings(), Device.CPU, print))[0] == [7]
    assert figures(tmp_path / "out", 7)["IDF1"] > 0.9


@pytest.mark.parametrize(("alike", "count"), [(True, 4), (False, 2)])
def test_two_who_cross_are_followed_only_if_their_looks_differ(alike, count):
    tracker, ended = Tracker(), []
    colours = np.eye(2)[[0, 0]] if alike else np.eye(2)
    for look in range(21):
        lefts = 100 + 6 * look, 220 - 6 * look
        detections = [
            Detection(look + 1, look / 5, np.array([left, 0, left + 40, 100.0]), 0.9, 0, own, b"")
            for left, own in zip(lefts, colours, strict=True)
        ]
        ended += tracker.follow(look / 5, detections, np.eye(2, 3))
    tracks = ended + tracker.finish()
    assert len(tracks) == count
    assert all(
        len({np.sign(step) for step in np.diff([s.box[0] for s in t.detections])}) == 1
        for t in tracks
    )


def test_a_stopped_search_goes_on_and_still_frames_are_not_looked_at(videos, tmp_path, monkeypatch):
    monkeypatch.setattr(detecting, "STRETCH_SECONDS", 2.0)
    finish(cutting(videos[0], tmp_path / "whole", videos[2]))
    find, calls = detectors.YoloxDetector.find, []
    monkeypatch.setattr(detectors.YoloxDetector, "find", lambda *a: calls.append(1) or find(*a))
    job = cutting(videos[0], tmp_path / "out", videos[2])
    next(progress for progress in job if (progress.share or 0) > 0.5)
    job.close()
    assert not (tmp_path / "out").exists()
    finish(cutting(videos[0], tmp_path / "out", videos[2]))
    assert len(calls) <= 380 / 5 + 1
    assert (tmp_path / "out.txt").read_text() == (tmp_path / "whole.txt").read_text()

    calls.clear()
    empty = write_video(tmp_path / "empty.mp4", [np.full((*SIZE, 3), 90, np.uint8)] * 50)
    assert "nobody was found" in finish(cutting(empty, tmp_path / "none", videos[2]))[1][0]
    assert len(calls) == 1


def test_a_cluster_gives_the_same_tracks_though_a_worker_is_killed(videos, tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(detecting, "STRETCH_SECONDS", 0.4)
    finish(cutting(videos[0], tmp_path / "here", videos[2]))
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, local_directory=tmp_path, **options) as cluster:
        job = cutting(videos[0], tmp_path / "there", videos[2], cluster=cluster.scheduler_address)
        next(progress for progress in job if "on the cluster" in progress.task)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        finish(job)
    assert (tmp_path / "there.txt").read_text() == (tmp_path / "here.txt").read_text() != ""


def test_a_transformers_folder_gives_what_the_stock_model_gives(tmp_path, monkeypatch):
    import transformers as hf

    torch.manual_seed(0)
    backbone = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    small = dict.fromkeys(("encoder_layers", "decoder_layers"), 1) | {"d_model": 32}
    # Older releases of transformers name a timm backbone unless they are told not to.
    small |= {"backbone": None, "use_timm_backbone": False, "use_pretrained_backbone": False}
    config = hf.DetrConfig(backbone_config=backbone, num_queries=1, id2label={0: "person"}, **small)
    model, processor = hf.DetrForObjectDetection(config).eval(), hf.DetrImageProcessor()
    model.class_labels_classifier.bias.data = torch.tensor([9.0, 0])
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    picture = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    output = model(**processor(picture, do_resize=False, return_tensors="pt"))
    [stock] = processor.post_process_object_detection(output, 0.5, [(96, 128)])
    [found] = detectors.load_detector(tmp_path, 480, CPU).find(picture)
    assert found[:4] == pytest.approx(stock["boxes"][0].detach().numpy(), abs=0.05)


def test_a_file_that_is_no_detector_is_named(videos, tmp_path):
    (tmp_path / "d.onnx").write_bytes(b"nothing")
    with pytest.raises(InputError, match=r"d\.onnx: cannot be run as a YOLOX detector"):
        finish(cutting(videos[0], tmp_path / "out", tmp_path / "d.onnx"))
    assert not (tmp_path / "out").exists()
