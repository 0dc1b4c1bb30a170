import zipfile
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from forms import FORMS, resaved
from helpers import CPU, REAL, needs_real_data, open_origin
from scipy.spatial.transform import Rotation

from rlgui.errors import InputError, RlguiError
from rlgui.inputs.dropped_files import walks_origin
from rlgui.inputs.gait.features import Motion, gait_windows
from rlgui.inputs.gait.motion import read_motion
from rlgui.inputs.gait.walks import gait_table
from rlgui.inputs.samples.simulated import walk
from rlgui.jobs import finish
from rlgui.protocol.file_options import Units
from rlgui.protocol.sources import Walk
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.profiles import new_verifier

STYLE = np.zeros((3, 6, 2))
WALK = walk(STYLE, 20, np.random.default_rng(0))
TURN = Rotation.from_rotvec([0.4, 2.0, -1.0]).as_matrix()


def save(path, readings, header="x,y,z"):
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, readings, delimiter=",", header=header, comments="")
    return path


def features(*motions):
    return np.array([list(w.features.values()) for each in motions for w in gait_windows(each)])


def table(*files):
    return finish(gait_table([Walk(str(file), "") for file in files], 50, Units.AUTO))


G, MORNING = 9.80665, datetime(2026, 3, 1, 23, 59, 50)
FAST = walk(STYLE, 20, np.random.default_rng(0), 100)
TIMES = np.arange(len(FAST)) / 100


def at(seconds, form):
    return (MORNING + timedelta(seconds=seconds)).strftime(form)[:-3]


def toolbox(time):
    header = "\ntime,gFx,gFy,gFz,ax,ay,az,wx,wy,wz,"
    return header, lambda t, x, y, z: [time(t), x, y, z, G * x, G * y, G * (z - 1), 0, 0, 0, ""]


APPS = {
    "phyphox": (
        '"Time (s)","Acceleration x (m/s^2)","Acceleration y (m/s^2)","Acceleration z (m/s^2)"',
        lambda *row: [f"{value:.9E}" for value in (row[0] + 0.0028, *np.multiply(row[1:], G))],
    ),
    "phyphox, short": (
        '"Time (s)","X (m/s^2)","Y (m/s^2)","Z (m/s^2)"',
        lambda t, x, y, z: [t, G * x, G * y, G * z],
    ),
    "Sensor Logger": (
        "time,seconds_elapsed,z,y,x",
        lambda t, x, y, z: [1772355600 * 10**9 + round(t * 1e9), t + 0.1, G * z, G * y, G * x],
    ),
    "Physics Toolbox": toolbox(lambda t: t),
    "Physics Toolbox, dates": toolbox(lambda t: at(t, "%Y-%m-%d %H:%M:%S.%f")),
    "Physics Toolbox, clock": toolbox(lambda t: at(t, "%H:%M:%S:%f")),
    "MetaWear": (
        "epoc (ms),timestamp (-0500),elapsed (s),x-axis (g),y-axis (g),z-axis (g)",
        lambda t, *g: [1772355600000 + round(t * 1e3), at(t, "%Y-%m-%dT%H.%M.%S.%f"), t, *g],
    ),
    "milliseconds": ("timestamp,acc_x,acc_y,acc_z", lambda t, *g: [round(t * 1e3) + 10**12, *g]),
    "nanoseconds": ("time,x,y,z", lambda t, *g: [round(t * 1e9), *g]),
}


def export(path, app, times=TIMES, readings=FAST):
    header, row = APPS[app]
    rows = (row(t, *g) for t, g in zip(times.tolist(), readings.tolist(), strict=True))
    path.write_text("\n".join([header, *(",".join(map(str, cells)) for cells in rows)]) + "\n")
    return path


@pytest.mark.parametrize("app", APPS)
def test_one_walk_gives_the_same_features_from_every_app(tmp_path, app):
    # The rate given is wrong, and must yield to the file's own times.
    found = features(*read_motion(export(tmp_path / "walk.csv", app), 30))
    assert found == pytest.approx(features(Motion(100, FAST, True)), abs=1e-3)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("app", ["phyphox", "MetaWear", "Sensor Logger"])
def test_every_form_of_a_recording_gives_the_same_features(tmp_path, app, form):
    clean = export(tmp_path / "walk.csv", app, TIMES[:600], FAST[:600])
    found = features(*read_motion(resaved(clean, form, tmp_path), None))
    assert found.tolist() == features(*read_motion(clean, None)).tolist() != []


def test_sensor_loggers_gravity_is_put_back_from_its_zip(tmp_path):
    gravity = np.tile([0.0, 0, 1], (len(FAST), 1))
    with zipfile.ZipFile(tmp_path / "anna.zip", "w") as archive:
        for name, readings in (("Accelerometer.csv", FAST - gravity), ("Gravity.csv", gravity)):
            archive.write(export(tmp_path / name, "Sensor Logger", readings=readings), name)
    for path in (tmp_path / "anna.zip", tmp_path, tmp_path / "Accelerometer.csv"):
        found = features(*read_motion(path, None))
        assert found == pytest.approx(features(Motion(100, FAST, True)), abs=1e-3)
    with pytest.raises(InputError, match="is not from the accelerometer"):
        read_motion(tmp_path / "Gravity.csv", None)


def smooth(times):
    waves = np.sin(2 * np.pi * times[:, None, None] * np.arange(1, 7) + np.arange(18).reshape(3, 6))
    return waves @ (0.4 / np.arange(1, 7)) + [0, 0, 1]


@pytest.mark.parametrize("fault", ["jitter", "dropped", "rounded by Excel", "held"])
def test_uneven_times_are_resampled(tmp_path, fault):
    rng, times = np.random.default_rng(0), TIMES + 0.001
    if fault == "jitter":
        times[1:] += rng.uniform(-0.003, 0.003, len(times) - 1)
    elif fault == "dropped":
        times = times[np.r_[True, rng.random(len(times) - 1) > 0.15]]
    readings = smooth(times)
    if fault == "rounded by Excel":
        times = np.array([float(f"{time:.2E}") for time in times])
    elif fault == "held":
        times, readings = (times[:, None] + [0, 0.004]).ravel(), readings.repeat(2, 0)
    (motion,) = read_motion(export(tmp_path / "a.csv", "phyphox, short", times, readings), None)
    grid = 0.001 + np.arange(len(motion.acceleration)) / motion.rate
    assert len(grid) / motion.rate == pytest.approx(20, abs=0.1)
    assert np.abs(motion.acceleration - smooth(grid)).mean() < 0.02


def test_gaps_and_standing_still_yield_no_windows(tmp_path):
    times = np.arange(4000) / 100
    readings = smooth(times)
    readings[1000:2000] = np.random.default_rng(0).normal([0, 0, 1], 0.003, (1000, 3))
    kept = (times < 28) | (times >= 29)
    path = export(tmp_path / "a.csv", "phyphox", times[kept], readings[kept])
    assert [row["start"] for row in table(path).records] == [0, 2.5, 5, 20, 22.5, 29, 31.5, 34]


@pytest.mark.parametrize("gravity", [1, 0])
@pytest.mark.parametrize(
    "change", [TURN, np.eye(3)[::-1], 9.80665 * np.eye(3)], ids=["turned", "zyx", "m/s2"]
)
def test_position_axis_order_and_units_do_not_matter(tmp_path, change, gravity):
    readings = WALK - [0, 0, 1 - gravity]
    (plain,) = read_motion(save(tmp_path / "a.csv", readings), 50)
    (changed,) = read_motion(save(tmp_path / "b.csv", readings @ change), 50)
    assert plain.has_gravity == changed.has_gravity == bool(gravity)
    assert features(changed) == pytest.approx(features(plain), abs=1e-6)


def test_a_gyroscope_may_be_turned_too():
    turning = walk(STYLE + 1, 20, np.random.default_rng(1))
    turned = Motion(50, WALK @ TURN, True, turning @ TURN)
    assert features(turned) == pytest.approx(features(Motion(50, WALK, True, turning)), abs=1e-6)


@pytest.mark.parametrize("rate", [20, 50, 104.3])
def test_the_stride_is_found_at_any_rate(rate):
    windows = list(
        gait_windows(Motion(rate, walk(STYLE, 20.1, np.random.default_rng(0), rate), True))
    )
    assert [window.start for window in windows] == [0, 2.5, 5, 7.5, 10, 12.5, 15]
    assert np.median([window.features["stride_seconds"] for window in windows]) == pytest.approx(
        1 / 0.92, abs=0.03
    )


def test_short_and_still_recordings_are_reported(tmp_path):
    good, short = save(tmp_path / "anna/good.csv", WALK), save(tmp_path / "short.csv", WALK[:100])
    still = save(tmp_path / "still.csv", np.tile([0, 0, 9.8], (500, 1)))
    made = table(good, short, still)
    assert len(made.records) == len(made.signals) == 7
    assert list(made.records[1].items())[:2] == [("source", str(good)), ("start", 2.5)]
    assert "short.csv: no windows, because it has no 5 s of movement" in made.warnings[0]
    assert "still.csv: no windows, because the phone is still" in made.warnings[1]
    with pytest.raises(RlguiError, match="no windows"):
        table(short)


def test_bad_recordings(tmp_path):
    with pytest.raises(InputError, match=r"give its rate in Hz \(--rate"):
        read_motion(save(tmp_path / "a.csv", WALK), None)
    for header in ("x,y,w", "X (rad/s),Y (rad/s),Z (rad/s)"):
        with pytest.raises(InputError, match="there is no accelerometer's x, y and z"):
            read_motion(save(tmp_path / "a.csv", WALK, header), 50)
    with pytest.raises(InputError, match="row 1002: the time goes back"):
        read_motion(export(tmp_path / "a.csv", "phyphox", TIMES % 10), None)
    with pytest.raises(InputError, match="its times show 2 readings a second"):
        read_motion(export(tmp_path / "a.csv", "phyphox", TIMES * 50), None)
    with pytest.raises(InputError, match="row 3: 'y' is 'nan'"):
        read_motion(save(tmp_path / "a.csv", [[0, 0, 1], [0, np.nan, 1]]), 50)


@needs_real_data
def test_real_walkers_are_told_apart_on_another_trial(tmp_path):
    files = [REAL / f"motionsense/wlk_{trial}/sub_{n}.csv" for trial in (7, 8) for n in range(1, 7)]
    enrolment, stream = open_origin(walks_origin(files))
    verifier, names = new_verifier(len(enrolment.features), Settings(), CPU), list(enrolment.people)
    list(verifier.enrol(dict(enumerate(enrolment.people.values()))))
    right = [
        verifier.assess(names.index(a.claimed), a.values).accepted == (a.claimed == a.truth)
        for a in stream
    ]
    assert np.mean(right) > 0.9
    assert "source" not in stream.context_names


@needs_real_data
def test_files_with_and_without_a_gyroscope_share_what_they_can(tmp_path):
    files = REAL / "motionsense/wlk_15/sub_1.csv", save(tmp_path / "plain.csv", WALK)
    made = table(*files)
    assert "gyroscope" in made.warnings[0]
    assert not [name for name in made.columns if "gyro" in name]


@needs_real_data
@pytest.mark.parametrize("mirrored", [False, True])
def test_features_survive_a_turned_or_mirrored_phone(mirrored):
    [motion] = read_motion(REAL / "motionsense/wlk_7/sub_1.csv", None)
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    turn *= np.sign(np.linalg.det(turn)) * (-1 if mirrored else 1)
    # A rate of turning changes its sign in a mirror.
    rotation = None if motion.rotation is None else motion.rotation @ turn * np.linalg.det(turn)
    other = replace(motion, acceleration=motion.acceleration @ turn, rotation=rotation)
    for before, after in zip(gait_windows(motion), gait_windows(other), strict=True):
        assert after.features == pytest.approx(before.features, abs=1e-6)
