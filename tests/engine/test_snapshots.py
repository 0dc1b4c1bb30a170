"""A deletion takes what it must, and everyone else keeps their records. All are simulated."""

import shutil
from collections import Counter

import numpy as np
import pytest
from helpers import CPU, Crowd, close, erase_person, fingerprint, resume
from privacy import held_in
from sqlalchemy import update

from rlgui.engine.verify import recovery
from rlgui.engine.verify.factory import start_session
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import finish
from rlgui.protocol.controls import Controls, Lockout
from rlgui.protocol.records import Answer
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store import schema
from rlgui.store.backup import back_up, restore
from rlgui.store.directory import Directory
from rlgui.store.privacy import retention
from rlgui.store.privacy.deletion import delete_session
from rlgui.store.privacy.erasure import erase
from rlgui.store.privacy.merging import merge
from rlgui.store.privacy.plan import plan_name
from rlgui.store.verify.history import Scored
from rlgui.store.workspace import Workspace
from rlgui.verify.records import Role

ENROLLED, OTHER_MANNER = 6, 11  # those between are strangers; the last is sim-0 in another manner


class Site:
    """People who drift, 150 claims about them, and a manner that an operator has taught."""

    def __init__(self, workspace, claims=150):
        self.workspace, self.crowd = workspace, Crowd(people=12, width=24, drift=1.0)
        self.session = self.open("front")
        self.enrolment = {f"sim-{at}": self.crowd.samples(at, 20) for at in range(ENROLLED)}
        finish(self.session.gallery.enrol(self.enrolment))
        rng, self.sent = np.random.default_rng(0), []
        for at in range(claims):
            actual = at % ENROLLED if at % 5 else int(rng.integers(OTHER_MANNER))
            self.send(at % ENROLLED, actual, at / claims)
        self.taught = [self.send(0, OTHER_MANNER, truth=False) for _ in range(3)]
        for each in self.taught:
            self.answer(each, Answer.YES)

    def open(self, name, known=None):
        origin = SourceSpec("program", name, features=tuple(f"f{at}" for at in range(24)))
        settings = Settings(trees=8, budget=0)
        session = finish(start_session(self.workspace, origin, settings, CPU, known=known))
        session.adjust(Controls(hold=Lockout()))
        return session

    def send(self, claimed, actual, time=1.0, truth=True):
        values, whose = self.crowd.samples(actual, 1, time)[0], f"sim-{actual}" if truth else None
        row = self.session.tally.seen + 1
        self.sent.append(self.session.check(Sample(row, f"sim-{claimed}", values, {}, None, whose)))
        return self.sent[-1]

    def answer(self, checked, answer, operator="day desk"):
        finish(self.session.answer(checked.sample_id, answer, operator))

    def after(self, change):
        """As the engine does it. The session is then opened anew."""
        close(self.session)
        change()
        self.workspace.commit_deletion()
        self.workspace.scrub()
        self.session = resume(self.workspace)

    def erase(self, name):
        self.after(lambda: erase(self.workspace, plan_name(self.workspace, name).erasure))

    def expire(self):
        """All but the latest claim."""
        latest = self.send(1, 1).sample_id

        def expire():
            old = update(schema.events).where(schema.events.c.id < latest)
            self.workspace.write(old.values(at="2020-01-01T00:00:00.000+00:00"))
            assert retention.set_retention(self.workspace, 30)

        self.after(expire)

    def merge(self, kept, other):
        entries = [Directory(self.workspace).of_person(self.id(name)).id for name in (kept, other)]
        self.after(lambda: merge(self.workspace, *entries))

    def id(self, name):
        return self.session.members.find(name)

    def record(self, name):
        return self.session.models.verifier.records[self.id(name)]

    def roles(self):
        """Of each remembered sample, by its person and its values."""
        return {
            (person, values.tobytes()): role
            for person, record in self.session.models.verifier.records.items()
            for values, role in zip(record.values, record.roles.tolist(), strict=True)
        }

    def accepted(self, claimed, samples):
        verifier, person = self.session.models.verifier, self.id(f"sim-{claimed}")
        return np.mean([verifier.assess(person, values).accepted for values in samples])

    def knows_the_manner(self):
        return self.accepted(0, self.crowd.samples(OTHER_MANNER, 20, 1)) > 0.8

    def on_disk(self, samples):
        close(self.session)
        held = held_in(self.workspace.path)
        return sum(values.tobytes() in held for values in samples)


@pytest.fixture
def site(workspace):
    return Site(workspace)


@pytest.fixture
def replayed(monkeypatch):
    """Counts the steps of the log that are learned again."""
    counts, redo = Counter(), recovery._redo

    def counting(shared, session_id, step):
        counts[type(step)] += 1
        return redo(shared, session_id, step)

    monkeypatch.setattr(recovery, "_redo", counting)
    return counts


def test_an_erasure_takes_every_byte_of_one_and_nothing_of_the_others(site, replayed):
    site.answer(site.send(1, 2), Answer.NO)
    theirs = [
        e.arrival.values for e in site.sent if "sim-2" in (e.arrival.claimed, e.arrival.truth)
    ]
    theirs += list(site.enrolment["sim-2"])
    site.erase("day desk")  # so that there is an earlier snapshot, which has them
    before, gone = site.roles(), {values.tobytes() for values in theirs}
    assert any(values in gone for person, values in before if person != site.id("sim-2"))
    assert site.on_disk(site.enrolment["sim-2"]) == 20
    site.erase("sim-2")
    assert site.roles() == {key: role for key, role in before.items() if key[1] not in gone}
    assert (site.on_disk(theirs), replayed[Scored]) == (0, 0)
    assert b"sim-2" not in held_in(site.workspace.path)
    assert site.knows_the_manner()


def test_an_erased_operators_name_goes_and_what_they_taught_stays(site):
    site.session.adjust(Controls(budget=1.0))
    while not (asked := site.send(1, 7)).asked:
        pass
    site.answer(asked, Answer.NO, "night porter")
    site.erase("sim-5")
    before = site.roles()
    assert "night porter" in site.session.models.verifier.reliability.standings()
    site.erase("night porter")
    close(site.session)
    assert b"night porter" not in held_in(site.workspace.path)
    assert site.roles() == before


def test_references_outlive_the_retention_period_and_other_samples_do_not(site, replayed):
    site.answer(site.send(1, 7), Answer.NO)
    before, old = site.roles(), list(site.sent)
    assert set(before.values()) == set(Role)
    site.expire()
    kept = {values for (_, values), role in before.items() if role <= Role.ACCEPTED}
    others = [each.arrival.values for each in old if each.arrival.values.tobytes() not in kept]
    assert others and site.on_disk(others) == 0
    latest = site.sent[-1].arrival.values.tobytes()
    assert {values for _, values in site.roles()} == kept | {latest}
    assert site.knows_the_manner()
    assert not replayed[Scored]


def test_a_replay_of_an_expired_sample_is_still_rejected(site):
    old = list(site.sent)
    site.expire()
    site.erase("sim-5")
    staying = {f"sim-{at}" for at in range(ENROLLED - 1)}
    again = [each.arrival for each in old if {each.arrival.claimed, each.arrival.truth} <= staying]
    said = {(each.decision, each.flag) for each in map(site.session.check, again)}
    assert said == {("reject", "copy")}


def test_an_expiry_makes_neither_error_more_common(workspace):
    site = Site(workspace, claims=600)
    own = [site.crowd.samples(at, 40, 1) for at in range(ENROLLED)]
    # New ones, since what was remembered of earlier strangers has to expire.
    others = Crowd(people=100, width=24, seed=1)
    theirs = np.concatenate([others.samples(at, 1) for at in range(100)])

    def errors():
        owners = [site.accepted(at, own[at]) for at in range(ENROLLED)]
        strangers = [site.accepted(at, theirs) for at in range(ENROLLED)]
        return np.array([1 - np.mean(owners), np.mean(strangers)])

    before = errors()
    site.expire()
    assert (errors() <= before + 0.02).all()


def test_a_merge_makes_one_record_of_two(site, replayed):
    before, (first, second) = site.roles(), map(site.id, ("sim-0", "sim-3"))
    site.merge("sim-3", "sim-0")
    assert site.roles() == {
        (first if person == second else person, values): role
        for (person, values), role in before.items()
    }
    for person in (0, 3, OTHER_MANNER):
        assert site.accepted(3, site.crowd.samples(person, 20, 1)) > 0.8
    assert not replayed[Scored]


def test_a_deleted_session_takes_only_its_own_samples_from_shared_records(site, replayed):
    front, before = site.session, site.roles()
    site.session = back = site.open("back", front.gallery)
    theirs = [site.send(at % ENROLLED, at % 8) for at in range(20)]
    site.answer(theirs[0], Answer.YES, "back desk")
    assert len(site.roles()) == len(before) + 20
    site.after(lambda: delete_session(site.workspace, back.record, with_people=False))
    assert site.roles() == before
    assert site.on_disk(each.arrival.values for each in theirs) == 0
    assert b"back desk" not in held_in(site.workspace.path)
    assert not replayed[Scored]


def test_deleting_the_last_session_with_its_people_leaves_no_record(site, workspace):
    site.erase("sim-5")
    close(site.session)
    delete_session(workspace, site.session.record, with_people=True)
    workspace.scrub()
    held = held_in(workspace.path)
    samples = [*site.enrolment["sim-0"], *(each.arrival.values for each in site.sent)]
    assert not any(values.tobytes() in held for values in samples)
    assert b"day desk" not in held


@pytest.mark.parametrize("with_checkpoints", [True, False])
def test_a_backup_has_the_references_that_only_a_snapshot_holds(site, tmp_path, with_checkpoints):
    site.expire()
    for at in range(10):
        site.send(at % ENROLLED, at % ENROLLED)
    close(site.session)
    if not with_checkpoints:
        shutil.rmtree(site.workspace.models_folder(1))
    finish(back_up(site.workspace.path, tmp_path / "backup.zip"))
    finish(restore(tmp_path / "backup.zip", tmp_path / "restored"))
    with Workspace(tmp_path / "restored") as restored:
        models = resume(restored).models.verifier
    assert fingerprint(models) == fingerprint(site.session.models.verifier)


def test_undoing_answers_from_before_a_snapshot_withdraws_them_for_good(site):
    site.answer(denied := site.send(1, 7), Answer.NO)
    answered = [each.sample_id for each in (*site.taught, denied)]

    def column(name):
        records = map(site.record, ("sim-0", "sim-1"))
        return [cell for each in records for cell in getattr(each, name)[each.rows_of(answered)]]

    erase_person(site.session, site.id("sim-5"))
    assert column("roles") == [Role.CONFIRMED] * 3 + [Role.IMPOSTOR]
    assert [finish(site.session.undo("day desk")).id for _ in answered] == answered[::-1]
    for disturb in (lambda: None, lambda: site.after(lambda: None), lambda: site.erase("sim-4")):
        disturb()
        assert column("roles") == [Role.SEEN] * 4
        assert not any(column("unknown"))
        assert not site.knows_the_manner()


def test_an_answer_from_before_a_snapshot_can_be_changed(site):
    site.erase("sim-5")
    site.answer(changed := site.taught[0], Answer.NO)
    for _ in range(2):
        record = site.record("sim-0")
        assert record.roles[record.rows_of([changed.sample_id])].tolist() == [Role.IMPOSTOR]
        shutil.rmtree(site.workspace.models_folder(1), ignore_errors=True)
        site.session = resume(site.workspace)
