import numpy as np
import pytest
from helpers import CPU, REAL, needs_real_data, read_rows
from scipy.spatial.transform import Rotation

from rlgui.errors import InputError, RlguiError
from rlgui.jobs import finish
from rlgui.session.gait_table import write_gait_table
from rlgui.sources.choices import SubjectFrom, Units
from rlgui.sources.gait_features import Motion, gait_windows
from rlgui.sources.motion import read_motion
from rlgui.sources.opening import open_origin
from rlgui.sources.origin import Origin
from rlgui.sources.simulated import walk
from rlgui.verify.profiles import new_verifier
from rlgui.verify.settings import Settings

STYLE = np.zeros((3, 6, 2))
WALK = walk(STYLE, 20, np.random.default_rng(0))
TURN = Rotation.from_rotvec([0.4, 2.0, -1.0]).as_matrix()


def save(path, readings, header="x,y,z"):
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, readings, delimiter=",", header=header, comments="")
    return path


def features(motion):
    return np.array([list(window.values()) for _, window in gait_windows(motion)])


def table(out, *files, subject_from=None):
    return finish(
        write_gait_table([str(file) for file in files], out, 50, Units.AUTO, subject_from)
    )


@pytest.mark.parametrize("gravity", [1, 0])
@pytest.mark.parametrize(
    "change", [TURN, np.eye(3)[::-1], 9.80665 * np.eye(3)], ids=["turned", "zyx", "m/s2"]
)
def test_position_axis_order_and_units_do_not_matter(tmp_path, change, gravity):
    readings = WALK - [0, 0, 1 - gravity]
    plain = read_motion(save(tmp_path / "a.csv", readings), 50)
    changed = read_motion(save(tmp_path / "b.csv", readings @ change), 50)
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
    assert [start for start, _ in windows] == [0, 2.5, 5, 7.5, 10, 12.5, 15]
    assert np.median([window["stride_seconds"] for _, window in windows]) == pytest.approx(
        1 / 0.92, abs=0.03
    )


def test_short_and_still_recordings_are_reported(tmp_path):
    good, short = save(tmp_path / "anna/good.csv", WALK), save(tmp_path / "short.csv", WALK[:100])
    still = save(tmp_path / "still.csv", np.tile([0, 0, 9.8], (500, 1)))
    count, warnings = table(
        tmp_path / "out.csv", good, short, still, subject_from=SubjectFrom.FOLDER
    )
    rows = read_rows(tmp_path / "out.csv")
    assert count == len(rows) == 7
    assert list(rows[1].items())[:3] == [
        ("source", str(good)),
        ("start", "2.5"),
        ("subject", "anna"),
    ]
    assert "short.csv: no windows, because it is shorter than 5 s" in warnings[0]
    assert "still.csv: no windows, because the phone is still" in warnings[1]
    with pytest.raises(RlguiError, match="no windows"):
        table(tmp_path / "out.csv", short)
    assert read_rows(tmp_path / "out.csv") == rows


def test_bad_recordings(tmp_path):
    with pytest.raises(InputError, match="give --rate"):
        read_motion(save(tmp_path / "a.csv", WALK), None)
    with pytest.raises(InputError, match="no column 'z'"):
        read_motion(save(tmp_path / "a.csv", WALK, "x,y,w"), 50)
    with pytest.raises(InputError, match="row 3: 'y' is 'nan'"):
        read_motion(save(tmp_path / "a.csv", [[0, 0, 1], [0, np.nan, 1]]), 50)


@needs_real_data
def test_real_walkers_are_told_apart_on_another_trial(tmp_path):
    files = [REAL / f"motionsense/wlk_{trial}/sub_{n}.csv" for trial in (7, 8) for n in range(1, 7)]
    table(tmp_path / "gait.csv", *files, subject_from=SubjectFrom.FILE)
    enrolment, stream = open_origin(Origin.of(tmp_path / "gait.csv"), 0)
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
    _, warnings = table(tmp_path / "out.csv", *files)
    assert "gyroscope" in warnings[0]
    assert not [name for name in read_rows(tmp_path / "out.csv")[0] if "gyro" in name]
