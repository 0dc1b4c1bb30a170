"""Holds, which run on the claims' own times. The people are simulated."""

import time
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from helpers import Crowd, close, resume, start, write_rows

from rlgui.api import RlguiError, Verifier
from rlgui.protocol.controls import DEFAULT_LOCKOUT, Controls, Lockout

FEATURES = [f"f{at}" for at in range(24)]
MORNING = datetime(2020, 3, 14, 9, tzinfo=UTC)
START = MORNING.timestamp()

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # of the alerts


@pytest.fixture
def crowd():
    return Crowd(width=len(FEATURES), drift=0)


def plainly(crowd, person):
    """A sample that any sound model takes for theirs."""
    return 0.3 * crowd.centres[person] + 0.7 * crowd.samples(person, 1)[0]


class Door:
    """All its claims are to be sim-0. Times are in seconds from `start`."""

    def __init__(self, crowd, folder=None, start=START, **choices):
        self.crowd, self.start = crowd, start
        self.verifier = Verifier(FEATURES, folder, **{"budget": 0} | choices)
        if not self.verifier.people:
            self.verifier.enrol({f"sim-{at}": crowd.samples(at, 20) for at in range(6)})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.verifier.close()

    def send(self, values, at, **more):
        when = None if at is None else self.start + at
        return self.verifier.score("sim-0", values, time=when, **more)

    def owner(self, at):
        return self.send(plainly(self.crowd, 0), at)

    def fail(self, *times):
        results = [self.send(plainly(self.crowd, 1), at) for at in times]
        assert {(each.decision, each.flag) for each in results} == {("reject", None)}
        return results

    def held(self, at):
        result = self.owner(at)
        assert result.accepted == (result.flag != "held")
        return not result.accepted


@pytest.mark.parametrize("start", [START, 0, -2, 4e9])
def test_three_rejects_in_a_row_hold_a_name_for_a_quarter_of_an_hour(crowd, start):
    with Door(crowd, start=start) as door:
        door.fail(0, 1, 2)
        assert door.verifier.score("sim-2", plainly(crowd, 2), time=start + 3).accepted
        assert [door.held(at) for at in (3, 901, 902)] == [True, True, False]


def test_an_accept_or_a_day_ends_a_run_of_rejects(crowd):
    with Door(crowd) as door:
        door.fail(0, 1)
        assert not door.held(2)
        door.fail(3, 4, 90_000)
        assert not door.held(90_001)


def test_claims_with_no_time_are_held_from_their_arrival(crowd):
    with Door(crowd, start=datetime.now(UTC).timestamp()) as door:
        door.fail(None, None, None)
        assert [door.held(at) for at in (None, 600, 3600)] == [True, True, False]


def test_time_never_runs_backwards(crowd):
    with Door(crowd) as door:
        door.fail(5000, 10, 20)
        assert [door.held(at) for at in (0, 1000, 5899, 5900)] == [True, True, True, False]


def test_each_hold_within_a_day_is_twice_as_long(crowd):
    with Door(crowd) as door:
        now = 0
        for seconds in (900, 1800, 3600):
            door.fail(now, now, now)
            assert door.held(now + seconds - 1)
            now += seconds
        door.fail(*[now := now + 90_000] * 3)
        assert [door.held(now + at) for at in (899, 900)] == [True, False]


def test_a_restart_gives_no_more_tries_and_shortens_no_hold(crowd, tmp_path):
    def in_new_run(act):
        with Door(crowd, tmp_path) as door:
            return act(door)

    in_new_run(lambda door: door.fail(0, 100))
    in_new_run(lambda door: door.fail(50))
    assert in_new_run(lambda door: door.held(999))
    in_new_run(lambda door: door.fail(1000))
    in_new_run(lambda door: door.fail(1000, 1000))
    assert in_new_run(lambda door: [door.held(at) for at in (2799, 2800)]) == [True, False]


def test_tries_and_holds_go_for_every_session_that_has_the_person(crowd, tmp_path):
    with Door(crowd, tmp_path) as front, Door(crowd, tmp_path, name="back", people_of=1) as back:
        front.fail(0)
        back.fail(1)
        front.fail(2)
        assert [back.held(3), front.held(4), back.held(902)] == [True, True, False]


def test_a_yes_ends_a_hold_and_teaches(crowd):
    with Door(crowd) as door:
        # The owner has a new manner, which is as unlike the old one as a stranger's.
        crowd.centres[7] = 2 * crowd.centres[7] - crowd.centres[0]
        said = [door.send(plainly(crowd, 7), at) for at in range(4)]
        assert [each.flag for each in said] == [None, None, None, "held"]
        door.verifier.answer(said[-1], True)
        assert not door.held(5)
        assert door.send(plainly(crowd, 7), 6).accepted


def test_a_yes_for_an_earlier_claim_ends_no_hold_and_a_no_counts_as_a_reject(crowd):
    with Door(crowd) as door:
        earlier, later = door.owner(0), door.owner(1)
        door.fail(2, 3)
        door.verifier.answer(later, False)
        door.verifier.answer(earlier, True)
        assert door.send(plainly(crowd, 0), 4).flag == "held"


def test_a_yes_frees_a_person_from_a_clock_that_was_far_ahead(crowd):
    with Door(crowd) as door:
        door.fail(1e9, 0, 1)
        door.verifier.answer(door.owner(5000), True)
        door.fail(6000, 6000, 6000)
        assert [door.held(at) for at in (6899, 6900)] == [True, False]


def test_refused_episodes_count_as_tries(crowd):
    with Door(crowd) as door:
        for login in range(3):
            while door.send(plainly(crowd, 1), login, episode=login).decision == "unsure":
                pass
        assert door.send(plainly(crowd, 0), 4, episode="owner").flag == "held"


def test_with_holds_off_no_score_depends_on_time():
    def scores(gap, **choices):
        crowd = Crowd(width=len(FEATURES), drift=0)
        crowd.centres[7] = (crowd.centres[0] + crowd.centres[7]) / 2
        with Door(crowd, **choices) as door:
            sent = [crowd.samples(7 * (at % 4 > 0), 1)[0] for at in range(24)]
            return [door.send(values, at * gap).score for at, values in enumerate(sent)]

    assert scores(1, hold=(0, 0)) == scores(1e6, hold=(0, 0))
    # Nobody is held here either, but refusals raise the bar and new references wait.
    assert sum(scores(1, hold=(100, 900))) > sum(scores(1e6, hold=(100, 900)))


def test_a_replay_is_rejected_only_under_the_name_that_it_had(crowd):
    with Door(crowd) as door:
        values = plainly(crowd, 0)
        assert door.verifier.score("sim-1", values).flag is None
        assert door.send(values, 0).accepted
        replayed = door.send(values, 1)
        assert (replayed.decision, replayed.flag) == ("reject", "copy")


def test_every_form_of_a_time_means_the_same_moment(crowd):
    later = MORNING + timedelta(seconds=899)
    forms = [
        later,
        later.astimezone(timezone(timedelta(hours=9))),
        later.astimezone().replace(tzinfo=None),
        "2020-03-14T09:14:59Z",
        "2020-03-14 10:14:59+01:00",
        int(later.timestamp()),
        np.float64(later.timestamp()),
    ]
    with Door(crowd) as door:
        door.fail(0, 0, 0)
        for when in forms:
            assert door.verifier.score("sim-0", plainly(crowd, 0), time=when).flag == "held", when
        assert not door.held(900)


def test_a_bad_time_is_refused_and_is_no_try(crowd):
    bad = "noon", "", True, float("nan"), float("inf"), 1e18, [1], np.datetime64("NaT")
    with Door(crowd) as door:
        for when in bad:
            with pytest.raises(RlguiError, match="time must be"):
                door.verifier.score("sim-0", plainly(crowd, 1), time=when)
        assert not door.held(0)


def test_the_first_and_last_years_do_no_harm(crowd):
    with Door(crowd) as door:
        for when in ("0001-01-02T00:00Z", "9999-12-31T23:59Z"):
            said = [door.verifier.score("sim-0", plainly(crowd, 1), time=when) for _ in range(4)]
            assert [each.flag for each in said] == [None, None, None, "held"]


# Who sends each claim to be sim-0, and after how many seconds.
TRIES = (1, 0), (1, 60), (1, 120), (0, 180), (0, 960), (0, 1020)
FLAGS = [None, None, None, "held", "held", None]


def files(folder, crowd, column, cells):
    def row(person, **labels):
        return labels | dict(zip(FEATURES, plainly(crowd, person).round(4), strict=True))

    own = [row(at, subject=f"sim-{at}") for at in range(6) for _ in range(15)]
    claims = [
        row(person, claimed="sim-0", **{column: cell})
        for (person, _), cell in zip(TRIES, cells, strict=True)
    ]
    return write_rows(folder / "enrol.csv", own), write_rows(folder / "stream.csv", claims)


def moments():
    return [MORNING + timedelta(seconds=seconds) for _, seconds in TRIES]


@pytest.mark.parametrize(
    ("column", "written"),
    [
        ("time", datetime.isoformat),
        ("Timestamp", lambda moment: f"{moment:%Y-%m-%d %H:%M:%S}"),
        ("time", lambda moment: f"{moment:%d.%m.%Y %H:%M}"),
        ("time", lambda moment: f"{moment:%m/%d/%Y %I:%M:%S %p}"),
        ("timestamp", lambda moment: int(moment.timestamp())),
        ("timestamp", lambda moment: int(moment.timestamp()) * 1000),
    ],
    ids=["iso", "sql", "german", "american", "seconds", "milliseconds"],
)
def test_a_files_holds_run_on_its_time_column(workspace, tmp_path, crowd, column, written):
    session = start(workspace, *files(tmp_path, crowd, column, map(written, moments())), budget=0)
    assert session.lockout_rule == DEFAULT_LOCKOUT == Lockout(3, 900)
    assert [session.step().flag for _ in TRIES] == FLAGS


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="cannot change the zone")
def test_a_time_with_no_zone_is_local_as_it_is_for_the_service(workspace, tmp_path, crowd):
    cells = ["2020-03-14 04:00:00", "2020-03-14 09:00:00 UTC", "2020-03-14T10:00:00+01:00"] * 2
    try:
        with pytest.MonkeyPatch.context() as patched:
            patched.setenv("TZ", "EST5")
            time.tzset()
            session = start(workspace, *files(tmp_path, crowd, "time", cells))
            assert {session.step().claim.time for _ in cells} == {START}
    finally:
        time.tzset()


@pytest.mark.parametrize("cell", ["", "soon"])
def test_a_row_with_no_time_has_that_of_the_last_even_after_a_restart(
    workspace, tmp_path, crowd, cell
):
    cells = [moment.isoformat() for moment in moments()]
    cells[3] = cell
    session = start(workspace, *files(tmp_path, crowd, "time", cells), budget=0)
    flags = [session.step().flag for _ in range(3)]
    close(session)
    session = resume(workspace)
    assert flags + [session.step().flag for _ in range(3)] == FLAGS


@pytest.mark.parametrize(
    ("column", "cells"),
    [("door", "abcdef"), ("time", range(6)), ("date", ["2020-03-14"] * 6)],
    ids=["none", "a count", "dates alone"],
)
def test_a_finished_file_with_no_times_has_holds_only_by_choice(
    workspace, tmp_path, crowd, column, cells
):
    given = files(tmp_path, crowd, column, cells)
    measured, chosen = (start(workspace, *given, budget=0) for _ in range(2))
    assert [measured.step().flag for _ in TRIES] == [None] * 6
    chosen.adjust(Controls(hold=DEFAULT_LOCKOUT))
    assert [chosen.step().flag for _ in TRIES] == [None] * 3 + ["held"] * 3
