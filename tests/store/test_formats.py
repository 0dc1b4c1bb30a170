"""What a release saved opens whole. These files hold simulated people, and are never remade."""

import json
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest
from footage import Footage, matched, reopened
from helpers import ROOT, close, resume
from privacy import held_in
from sqlalchemy import update

from rlgui.api import Verifier
from rlgui.cli.engine import engine_of
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import finish
from rlgui.protocol.controls import Controls, Lockout, Stopping
from rlgui.protocol.exports import LogTable
from rlgui.protocol.requests.alerts import ListAlerts
from rlgui.protocol.requests.cases import ShowCase, ShowPictures
from rlgui.protocol.requests.identities import DescribeIdentity
from rlgui.protocol.requests.people import FindPeople, ShowPerson
from rlgui.store.directory import Directory
from rlgui.store.export.tables import export_log
from rlgui.store.journal import Journal
from rlgui.store.privacy.deletion import delete_session
from rlgui.store.privacy.erasure import erase
from rlgui.store.privacy.merging import merge
from rlgui.store.privacy.plan import plan_name
from rlgui.store.privacy.retention import set_retention
from rlgui.store.schema import events
from rlgui.store.sessions import get_session
from rlgui.store.verify.people import ids_by_name
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

FORMATS = ROOT / "tests/formats"


def unpacked(path, tmp_path):
    shutil.unpack_archive(path, tmp_path / "saved")
    return tmp_path / "saved"


@pytest.fixture(params=sorted(FORMATS.glob("*.zip")), ids=lambda path: path.stem)
def saved(request, tmp_path):
    return unpacked(request.param, tmp_path)


@pytest.fixture
def first(tmp_path):
    return unpacked(FORMATS / "simulated-format-1.zip", tmp_path)


@pytest.fixture
def second(tmp_path):
    """Its workspace, and the facts that `formats/make_format_2.py` noted."""
    saved = unpacked(FORMATS / "simulated-format-2.zip", tmp_path)
    return saved / "workspace", json.loads((saved / "facts.json").read_text())


def lines(path):
    return list(map(json.loads, path.read_text().splitlines()))


@pytest.mark.parametrize("upgrading", [False, True])
@pytest.mark.parametrize("table", LogTable)
def test_every_table_exports_as_it_did(saved, tmp_path, table, upgrading):
    log = saved / "workspace/log.sqlite"
    before = log.read_bytes()
    with Workspace(log.parent, writable=upgrading) as workspace:
        list(export_log(workspace, tmp_path / "now.jsonl", table))
    assert upgrading or log.read_bytes() == before
    then, now = lines(saved / f"{table}.jsonl"), lines(tmp_path / "now.jsonl")
    for row in then:
        # The first release judged by the answer, even where the stream had the truth.
        if (saved / "model").exists():
            row.pop("model_was_right", None)
        if (row.get("path") or "").startswith("WORKSPACE/"):
            row["path"] = str(log.parent.resolve() / row["path"].removeprefix("WORKSPACE/"))
    assert [] != then == [{name: row[name] for name in then[0]} for row in now]


def test_its_sessions_resume_with_their_models_and_prompts(first):
    facts = json.loads((first / "facts.json").read_text())
    with Workspace(first / "workspace") as workspace:
        for number, then in facts["sessions"].items():
            session = resume(workspace, int(number))
            assert not [text for text in session.workspace.notices.take() if "damaged" in text]
            assert (list(session.waiting), session.gallery.enrolled_names()) == (
                then["waiting"],
                then["people"],
            )
            sample = session.log.get(then["waiting"][0])
            found = session.models.verifier.assess(sample.claimed_id, session.log.values(sample.id))
            if session.settings.whole_default:  # it has had a new matcher since
                as_then, right = then["score"] < sample.threshold, sample.truth == sample.claimed
                assert found.accepted in (as_then, right)
            else:
                assert found.score == pytest.approx(then["score"], abs=1e-3)
            assert finish(
                session.undo(session.log.get(session.log.last_answered(1)[0][1]).operator)
            )
        review = reopened(workspace, 4)
        assert (review.waiting, review.queries[0].confirmed) == (facts["waiting"], ("p0",))


def test_its_model_still_matches(first, tmp_path, workspace):
    source = replace(Footage(8, seed=5).save(tmp_path), model=first / "model")
    queries = matched(workspace, source).queries.values()
    assert [each.best.gallery_name for each in queries] == [f"p{at}" for at in range(8)]


# An upgrade of the models is told as a warning, and so are the alerts that probes raise.
opens_old_models = pytest.mark.filterwarnings("ignore::UserWarning")


@opens_old_models
def test_its_doors_go_on_with_their_people_and_prompts(second):
    folder, facts = second
    for name, then in facts["sessions"].items():
        with Verifier(facts["features"], folder, name=name) as verifier:
            assert (verifier.session, verifier.people) == (then["id"], then["people"])
            assert [each.id for each in verifier.waiting] == then["waiting"]
            verifier.answer(verifier.waiting[0], True)
            assert [each.id for each in verifier.waiting] == then["waiting"][1:]


@opens_old_models
@pytest.mark.parametrize("kind", ["other_manner", "usual_manner", "strangers"])
def test_a_manner_that_was_taught_is_still_known(second, kind):
    folder, facts = second
    probes = facts["probes"][kind]
    with Verifier(facts["features"], folder, name="defaults") as verifier:
        now = sum(verifier.score(each["claimed"], each["values"]).accepted for each in probes)
    then = sum(each["decision"] == "accept" for each in probes)
    assert now <= then + 2 if kind == "strangers" else now >= then - 2


@opens_old_models
@pytest.mark.parametrize("name", ["chosen", "gate"])
def test_an_unfinished_episode_goes_on_and_a_finished_one_does_not(second, name):
    folder, facts = second
    then, values = facts["sessions"][name], facts["probes"]["strangers"][0]["values"]
    claimed, episode = then["unfinished"]["claimed"], then["unfinished"]["episode"]
    with Verifier(facts["features"], folder, name=name) as verifier:
        assert verifier.score(claimed, values, episode="login 0").decision == "unused"
        result = verifier.score(claimed, values, episode=episode)
    with Workspace(folder) as workspace:
        assert len(resume(workspace, then["id"]).log.episode(result.id).looks) == 2


@opens_old_models
def test_what_its_user_chose_still_holds(second):
    folder, facts = second
    values = facts["probes"]["usual_manner"][0]["values"]
    with Verifier(facts["features"], folder, name="chosen") as verifier:
        assert [verifier.score("sim-2", values).flag for _ in range(2)] == [None, None]
    with Verifier(facts["features"], folder, name="gate") as verifier:
        flags = [verifier.score(name, values).flag for name in ("sim-5", "sim-6", "sim-7")]
        assert flags == ["held", None, "suspended"]
    with Workspace(folder) as workspace:
        chosen = resume(workspace, facts["sessions"]["chosen"]["id"])
        assert (chosen.lockout_rule, chosen.episode_rule.stopping) == (Lockout(4, 60), Stopping.DQN)


def test_its_people_alerts_and_identities_are_as_they_were(second):
    folder, facts = second
    with engine_of(folder) as engine:
        call = engine.call
        records = [
            vars(p) | vars(call(ShowPerson(p.id))) | {"status": p.status}
            for p in call(FindPeople())
        ]
        alerts = list(map(vars, call(ListAlerts(closed_too=True))))
        for now, then in ((records, facts["people"]), (alerts, facts["alerts"])):
            assert [{name: each[name] for name in then[0]} for each in now] == then
        view, then = call(ShowCase()), facts["site"]["identities"]
        now = json.loads(json.dumps(list(map(asdict, view.identities))))
        assert [{name: each[name] for name in then[0]} for each in now] == then
        assert len(call(ShowPictures(view.session, (0, 11)))) == 2
        call(DescribeIdentity(then[-1]["id"], "sim-porter"))
        named = [(each.name, each.sightings) for each in call(ShowCase()).identities[:3]]
        assert named == [("sim-courier", 2), ("sim-porter", 2), ("sim-visitor", 2)]


@opens_old_models
def test_what_its_user_left_alone_gets_the_safe_default(second):
    folder, facts = second
    with Workspace(folder) as workspace:
        session = resume(workspace, facts["sessions"]["defaults"]["id"])
        assert (session.lockout_rule, session.episode_rule.stopping) == (Lockout(3, 900), "dqn")
        assert resume(workspace, facts["sessions"]["gate"]["id"]).lockout_rule == Lockout(3, 0)
    own = facts["probes"]["usual_manner"][0]["values"]
    strangers = [each["values"] for each in facts["probes"]["strangers"][:4]]
    for name, claimed in (("defaults", "sim-1"), ("gate", "sim-2")):
        with Verifier(facts["features"], folder, name=name) as verifier:
            _, replayed = (verifier.score(claimed, own) for _ in range(2))
            assert (replayed.flag, replayed.score) == ("copy", 1.0)
    with Verifier(facts["features"], folder, name="defaults") as verifier:
        flags = [verifier.score("sim-3", values).flag for values in strangers]
    assert flags == [None, None, None, "held"]


def test_a_sample_from_before_the_upgrade_cannot_be_replayed(second):
    with Workspace(second[0]) as workspace:
        session = resume(workspace)
        session.adjust(Controls(hold=Lockout()))
        for sample in (each for each in session.log.oldest(20, 0) if each.claimed != "sim-7"):
            again = session.check(Sample(1, sample.claimed, session.log.values(sample.id), {}))
            assert (again.decision, again.flag) == ("reject", "copy")


@pytest.mark.parametrize("deletion", ["erasure", "expiry", "merge", "session"])
def test_a_deletion_before_the_models_are_upgraded_keeps_what_was_taught(second, deletion):
    folder, facts = second
    with Workspace(folder) as workspace:
        ids, log = ids_by_name(workspace, 1), SampleLog(workspace, 1)
        theirs = [log.values(each.id) for each in log.oldest(999, 0) if each.claimed == "sim-3"]
        if deletion == "erasure":
            erase(workspace, plan_name(workspace, "sim-3", 1).erasure)
        elif deletion == "expiry":
            keep_in_use(workspace)
            assert 1 in set_retention(workspace, 30)
        elif deletion == "merge":
            entries = (Directory(workspace).of_person(ids[name]).id for name in ("sim-3", "sim-4"))
            merge(workspace, *entries)
        else:
            delete_session(
                workspace, get_session(workspace, facts["sessions"]["gate"]["id"]), False
            )
        workspace.scrub()
        session = resume(workspace)
        close(session)
        told = " ".join(session.workspace.notices.take())
        assert ("carried over" in told, "relearned" in told) == (True, False)
        for kind, probes in facts["probes"].items():
            found = [
                session.models.verifier.assess(ids["sim-0"], np.array(each["values"]))
                for each in probes
            ]
            now = sum(each.accepted for each in found)
            then = sum(each["decision"] == "accept" for each in probes)
            assert now <= then + 2 if kind == "strangers" else now >= then - 2
        if deletion == "erasure":
            held = held_in(folder)
            assert theirs and not any(values.tobytes() in held for values in theirs)


def keep_in_use(workspace):
    """All its samples are old, and its first session is not idle."""
    workspace.write(update(events).values(at="2020-01-01T00:00:00.000+00:00"))
    Journal(workspace, 1).controls(Controls(budget=0.2))
