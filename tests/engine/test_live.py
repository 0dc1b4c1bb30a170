"""From a live camera's looks to a case, its prompts, and its erasure. The people are simulated."""

import base64
import shutil
import subprocess
import time
from contextlib import closing
from functools import partial
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pytest
from footage import SIZE, passing
from live import IN_A_URL, PASSWORD, Feeder, camera, epoch, send_grey, until, wait_until_asked
from PIL import Image
from privacy import held_in, pass_days

from rlgui.client.workspace import LocalClient
from rlgui.engine.live import alerts, cutter, intake
from rlgui.engine.live.messages import Order
from rlgui.engine.live.spool import Spooled
from rlgui.engine.live.supervisor import Supervisor
from rlgui.engine.live.watch import CameraWatch
from rlgui.errors import Conflict, InputError
from rlgui.inputs.live.source import Break
from rlgui.inputs.video.cluster import finding_on_cluster
from rlgui.inputs.video.recording import Recording
from rlgui.jobs import finish
from rlgui.protocol.controls import Controls
from rlgui.protocol.dqn import Device
from rlgui.protocol.records import Answer
from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.protocol.reid.live import CameraHealth, DetectorChoices, LiveCamera
from rlgui.protocol.reid.records import Reason
from rlgui.protocol.requests.cameras import AnswerMatch, ListQueries, ShowEpisode, ShowScene
from rlgui.protocol.requests.cases import RemoveFootage, ShowCase, ShowFrame
from rlgui.protocol.requests.evidence import SaveClip, SavePack
from rlgui.protocol.requests.identities import DescribeIdentity, ShowIdentity
from rlgui.protocol.requests.live import (
    AddCamera,
    ListCameraAlerts,
    ListCameras,
    MaskCamera,
    RemoveCamera,
)
from rlgui.protocol.requests.privacy import Erase, SetRetention
from rlgui.protocol.requests.sessions import AdjustSession, DeleteSession
from rlgui.store.backup import back_up, restore
from rlgui.store.desk import outbox
from rlgui.store.reid.site_log import SiteLog
from rlgui.store.workspace import Workspace

NOW = round(time.time()) - 1000
BLANK = partial(np.full, (*SIZE, 3), 100, np.uint8)


class Site(LocalClient):
    def __init__(self, path, detector):
        super().__init__(path, Device.CPU, one_core=False)
        self.path, self.detector, self.keeper = path, detector, self.host.worker.engine.cameras
        self.keeper.is_watching = True

    def add(self, name, address="rtsp://127.0.0.1:1/"):
        self.call(AddCamera(name, address, DetectorChoices(str(self.detector)), encoder="colour"))
        added = self.state(name).camera
        return Feeder(added, self.path / "live" / str(added.session), self.detector)

    def state(self, name):
        return next(each for each in self.call(ListCameras()).cameras if each.camera.name == name)

    def sightings(self, count, case=1):
        """Waits until there are so many, and they are linked and asked about."""

        def seen():
            with Workspace(self.path, writable=False) as workspace:
                return SiteLog(workspace, case).sightings()

        until(lambda: len(seen()) >= count)
        self.call(ListQueries(case))
        wait_until_asked(self.host.worker, case)
        found = seen()
        assert len(found) == count
        return sorted(found, key=lambda each: each.moment)

    def segments(self):
        return sorted(self.path.glob("live/*/*.recording/*.ts"))


@pytest.fixture
def watched(tmp_path, videos, monkeypatch):
    monkeypatch.setattr("rlgui.engine.engine.INTAKE_SECONDS", 0.1)
    with closing(Site(tmp_path / "workspace", videos[2])) as opened:
        yield opened


@pytest.fixture
def site(monkeypatch, watched):
    """Its cameras are fed by the test, and no watcher runs."""
    monkeypatch.setattr(Supervisor, "keep_running", lambda *_: None)
    return watched


@pytest.fixture
def feeder(tmp_path, videos):
    (tmp_path / "live").mkdir()
    return Feeder(LiveCamera("lobby", "", 1, DetectorSettings()), tmp_path / "live/1", videos[2])


def ready(tmp_path):
    return [Spooled(path).arrival() for path in sorted(tmp_path.glob("live/1/.spool/ready/*"))]


def test_only_segments_with_people_are_kept(feeder, videos, tmp_path):
    def thing():
        picture = BLANK()
        picture[30:94, 30:62] = 200, 0, 0
        return picture

    for at in range(150):
        feeder.see(NOW + at / 5, thing if at in (60, 61) else BLANK)
    assert not list(tmp_path.rglob("*.ts"))
    feeder.play(videos[0], NOW + 30, seconds=3.2)
    [recording] = tmp_path.glob("live/1/*.recording")
    times = [frame.seconds for frame in Recording(recording).frames()]
    assert times == pytest.approx(np.arange(30, 33.1, 0.2))
    assert ready(tmp_path)[0].span == pytest.approx((30, 32.8))


def test_masked_pixels_are_neither_searched_nor_kept(feeder, videos, tmp_path):
    feeder.cutter.masks = ((0, 0, 1, 0.8),)
    feeder.play(videos[0], NOW)
    assert not ready(tmp_path)
    feeder.cutter.masks = ((0.6, 0, 1, 1),)
    feeder.play(videos[0], NOW + 100)
    assert len(ready(tmp_path)) == 7
    [recording] = tmp_path.glob("live/1/*.recording")
    pictures = np.array([frame.picture() for frame in Recording(recording).frames()])
    assert pictures[:, :, 200:].max() < 10 < pictures[:, :, :190].mean()


def test_a_new_mask_hides_the_picture_that_is_shown_already(tmp_path):
    camera = LiveCamera("door", "", 1, DetectorSettings())
    order = Order(camera, str(tmp_path), tmp_path / "1", ("colour", "colour"), 0)
    watch = CameraWatch(order, Device.CPU, print)
    watch.cutter.picture, watch.cutter.masks = BLANK(), ((0, 0, 0.5, 1),)
    shown = np.array(Image.open(BytesIO(base64.b64decode(watch.pulse().picture))))
    assert shown[:, :150].max() < 10 < shown[:, 170:].min()


def test_each_kind_of_gap_is_noted_with_its_cause(feeder, videos, tmp_path, monkeypatch):
    hung_up = Break(1, "it hung up")
    feeder.see(NOW, BLANK)
    feeder.see(NOW + 1, BLANK, hung_up)
    feeder.see(NOW + 9, BLANK, hung_up)
    feeder.see(NOW + 10, lambda: BLANK()[:100], hung_up)
    with monkeypatch.context() as full:
        full.setattr(cutter.shutil, "disk_usage", lambda _: SimpleNamespace(free=1e8))
        feeder.play(videos[0], NOW + 11)
    assert not (feeder.cutter.is_recording or ready(tmp_path) or list(tmp_path.rglob("*.ts")))
    feeder.see(NOW + 40, BLANK, hung_up)
    assert [(gap.since - NOW, gap.until - NOW, gap.cause) for gap in feeder.cutter.gaps] == [
        (0, 1, "it hung up"),
        (1, 9, "it sends nothing"),
        (9, 10, "it changed the size of its picture"),
        (10, 40, "the disk was nearly full"),
    ]


def test_a_killed_watcher_loses_only_the_last_seconds(feeder, videos, tmp_path):
    feeder.play(videos[0], NOW, seconds=11, ends=False)
    ended = [round(each.span[0]) for each in ready(tmp_path)]
    left = [each.arrival().span for each in Spooled.left_open(tmp_path / "live/1")]
    assert (ended, left) == ([0, 2, 4, 6], [pytest.approx((8, 10))])
    [recording] = tmp_path.glob("live/1/*.recording")
    assert max(frame.seconds for frame in Recording(recording).frames()) >= 9.8


def test_a_cluster_finds_the_same_people(feeder, videos, tmp_path):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with LocalCluster(
        n_workers=1, local_directory=tmp_path, protocol="tcp://", **options
    ) as cluster:
        detection = DetectorSettings(str(videos[2]), cluster=cluster.scheduler_address)
        with finding_on_cluster(detection) as feeder.find:
            feeder.play(videos[0], NOW, seconds=6)
    assert [round(each.span[0]) for each in ready(tmp_path)] == [0, 2, 4]


def test_sightings_have_true_times_episodes_and_pictures(site, videos):
    lobby = site.add("lobby")
    lobby.play(videos[0], NOW)
    site.sightings(7)
    lobby.play(videos[1], NOW + 100)
    seen = site.sightings(13)
    starts = [each.moment.timestamp() - NOW for each in seen]
    assert starts == pytest.approx([*range(0, 14, 2), *range(100, 112, 2)], abs=0.01)
    assert site.call(ShowEpisode(*site.call(ListCameras()).latest)).q_values.shape[1] == 3
    still = site.call(ShowFrame(seen[-1].footage, seen[-1].start + 2))
    assert (still.seconds, [box.sighting for box in still.boxes]) == (112, [seen[-1].number])
    assert site.call(ShowFrame(seen[-1].footage, 50)) is None
    assert site.call(ShowScene(1, seen[0].number, 0)).image.shape == (*SIZE, 3)
    assert not list(site.path.glob("live/1/.spool/*/*"))


def test_someone_like_a_named_person_is_a_prompt_whatever_the_budget(site, videos, tmp_path):
    lobby, yard = site.add("lobby"), site.add("yard")
    site.call(AdjustSession(1, Controls(budget=0.001)))
    lobby.play(videos[0], NOW)
    lobby.play(videos[1], NOW + 20)
    first = site.sightings(13)[0]
    named = site.call(DescribeIdentity(first.identity, "Sim One"))
    yard.play(passing(tmp_path / "later.mp4", [0]), NOW + 100)
    newest = site.sightings(14)[-1]
    assert newest.identity != named
    waiting = (each for each in site.call(ListQueries(1)) if each.waiting)
    [prompt] = [each.best for each in waiting if each.reason == Reason.NAME]
    assert prompt.query == newest.number
    site.call(AnswerMatch(1, prompt.id, Answer.YES))
    assert site.sightings(14)[-1].identity == named


def test_an_erasure_takes_their_segments_and_says_so(site, videos, tmp_path):
    lobby = site.add("lobby")
    lobby.play(videos[0], NOW, seconds=6)
    lobby.play(passing(tmp_path / "later.mp4", [5]), NOW + 50)
    first, second, *_, last = site.sightings(4)
    site.call(SavePack((last.identity,), tmp_path / "whole", left_out=(0, 1, 2)))
    assert "SHA-256 of 00050000.ts" in (tmp_path / "whole/report.html").read_text()
    assert (tmp_path / "whole/clips/001.mp4").stat().st_size
    report = site.call(Erase(tracklet=first.label, confirmed=True))
    assert any(line.startswith("1 segment of live video") for line in report.lines)
    assert [path.name for path in site.segments()] == ["00050000.ts"]
    with pytest.raises(InputError, match="was erased"):
        site.call(SaveClip(1, second.number, tmp_path / "clip.mp4"))
    site.call(SavePack((site.sightings(3)[0].identity,), tmp_path / "cropped", left_out=(3,)))
    assert (
        subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=tmp_path / "cropped").returncode == 0
    )
    assert [path.name for path in (tmp_path / "cropped").rglob("001.*")] == ["001.jpg"]
    site.call(RemoveFootage(last.footage))
    assert not (site.segments() or list(site.path.rglob("*.jpg")))


def test_an_erasure_reaches_what_waits_in_the_spool(site, videos, tmp_path):
    lobby = site.add("lobby")
    for video, began in ((videos[0], NOW), (videos[1], NOW + 20)):
        lobby.play(video, began)
    site.call(DescribeIdentity(site.sightings(13)[0].identity, "Sim One"))
    site.keeper.is_watching = False
    lobby.play(passing(tmp_path / "later.mp4", [0]), NOW + 100)
    site.call(Erase("Sim One", confirmed=True))
    assert not list(site.path.glob("live/1/.spool/*/*"))
    assert "00100000.ts" not in [path.name for path in site.segments()]


def test_video_and_unnamed_people_expire_after_a_week(site, videos, monkeypatch):
    site.add("lobby").play(videos[0], NOW)
    named = site.call(DescribeIdentity(site.sightings(7)[2].identity, "Sim Two"))
    pass_days(monkeypatch, 7)
    assert site.call(SetRetention(0)).live_days == 7
    assert site.sightings(7) and site.segments()
    pass_days(monkeypatch, 1)
    site.call(SetRetention(0))
    assert [each.id for each in site.call(ShowCase()).identities] == [named]
    assert not site.segments()
    kept = {each.tracklet for each in site.call(ShowIdentity(named)).sightings}
    assert {path.parent.name for path in site.path.rglob("*.jpg")} == kept


def test_a_backup_has_the_video_and_no_password(site, videos, tmp_path):
    site.add("lobby", f"rtsp://viewer:{IN_A_URL}@127.0.0.1:1/").play(videos[0], NOW)
    seen = site.sightings(7)[0]
    finish(back_up(site.path, tmp_path / "backup.zip"))
    finish(restore(tmp_path / "backup.zip", tmp_path / "restored"))
    assert IN_A_URL.encode() not in held_in(tmp_path / "restored")
    with pytest.raises(Conflict, match="Remove the live cameras"):
        site.call(DeleteSession(1))
    site.call(RemoveCamera("lobby"))
    site.call(DeleteSession(1))
    assert not any(
        word in held_in(site.path) for word in (IN_A_URL.encode(), b".recording", b".jpg")
    )
    with closing(Site(tmp_path / "restored", videos[2])) as restored:
        assert restored.call(ShowScene(1, seen.number, 0)).image.shape == (*SIZE, 3)
        assert "Add it again" in restored.state("lobby").words


def test_a_full_case_hands_its_cameras_to_a_new_one(site, videos, monkeypatch):
    monkeypatch.setattr(intake, "FULL_CASE", 7)
    site.add("lobby").play(videos[0], NOW)
    until(lambda: site.state("lobby").camera.session == 2)
    site.add("lobby").play(videos[1], NOW + 100)
    assert len(site.sightings(7)) + len(site.sightings(6, case=2)) == 13


def test_the_watcher_reads_a_folder_and_goes_on_after_it_is_killed(watched, videos, tmp_path):
    def record(video, name):
        shutil.copy(video, tmp_path / "recorder" / name)

    (tmp_path / "recorder").mkdir()
    watched.add("lobby", str(tmp_path / "recorder"))
    record(videos[0], "first.mp4")
    seen = watched.sightings(7)
    assert seen[0].moment.timestamp() == epoch("2026-03-01T09:00:00Z")
    watched.keeper.supervisor.watcher.process.kill()
    until(lambda: watched.state("lobby").health == CameraHealth.DOWN)
    record(videos[1], "second.mp4")
    assert watched.sightings(13)[-1].moment.timestamp() > NOW
    [gap] = until(lambda: [g for g in watched.call(ShowCase()).gaps if "watched" in g.cause])
    assert gap.since == pytest.approx(epoch("2026-03-01T09:00:15Z"), abs=1, rel=0)


def test_a_camera_that_is_down_raises_an_alert_until_it_is_back(watched, monkeypatch, capfd):
    def send(socket, _):
        send_grey(socket, (at / 10 for at in range(10**6)))

    monkeypatch.setattr(alerts, "DOWN_SECONDS", 0)
    with camera(send) as address:
        watched.add("door", address.replace(IN_A_URL, "wrong-word"))
        [alert] = until(lambda: watched.call(ListCameraAlerts()))
        assert alert.text == "The camera 'door' is down: it refused the name or password."
        watched.add("door", address)
        until(lambda: watched.state("door").health == CameraHealth.LIVE)
        until(lambda: not watched.call(ListCameraAlerts()))
        listed = watched.call(ListCameras(pictures=True))
        watched.call(MaskCamera("door", ((0, 0, 1, 1),)))
        picture = listed.cameras[0].pulse.picture
        until(lambda: watched.call(ListCameras(pictures=True)).cameras[0].pulse.picture != picture)
        process = watched.keeper.supervisor.watcher.process
        watched.call(RemoveCamera("door"))
        until(lambda: process.poll() == 0)
    with Workspace(watched.path, writable=False) as workspace:
        assert outbox.messages(workspace, 0, 10)[0].text == alert.text
    said = f"{listed}{capfd.readouterr()}".encode() + held_in(watched.path)
    assert not any(word.encode() in said for word in (PASSWORD, IN_A_URL, "wrong-word"))
