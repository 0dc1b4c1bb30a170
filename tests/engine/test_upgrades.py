"""Models saved by each version go on deciding as they did. `formats/models/make.py` saved them."""

import json
import shutil
from dataclasses import asdict

import numpy as np
import pytest
from helpers import ROOT, close, erase_person, fingerprint, resume
from sqlalchemy import func, select, update

from rlgui.errors import WorkspaceError
from rlgui.jobs import finish
from rlgui.protocol.records import Answer, EventKind
from rlgui.protocol.verify.settings import MODEL_VERSION, Copies, Settings
from rlgui.store.schema import events, galleries, sessions
from rlgui.store.workspace import Workspace
from rlgui.verify.curves import area_under_curve, trade_off

SESSIONS = "default", "identify", "alone", "paper"


@pytest.fixture
def saved(tmp_path):
    """Gives a version's workspace, and the facts about one of its sessions."""
    opened = []

    def open_saved(version, name):
        shutil.unpack_archive(ROOT / f"tests/formats/models/simulated-{version}.zip", tmp_path)
        opened.append(Workspace(tmp_path / "workspace"))
        return opened[-1], json.loads((tmp_path / "facts.json").read_text())[name]

    yield open_saved
    for workspace in opened:
        workspace.close()


def probed(session, facts):
    """How far each score has moved, and the share decided right then and now."""
    verifier, moved, right = session.models.verifier, [], []
    for claimed, actual, values, score, accepted in facts["probes"]:
        found = verifier.assess(session.members.find(claimed), np.array(values))
        moved.append(abs(found.score - score))
        right.append([each == (claimed == actual) for each in (accepted, found.accepted)])
    return np.array(moved), *np.mean(right, 0)


def assert_as_discerning_and_no_more_open(session, facts):
    claimed, actual, values, old_scores, old_accepts = zip(*facts["probes"], strict=True)
    assess, genuine = session.models.verifier.assess, np.equal(claimed, actual)
    found = [
        assess(session.members.find(c), np.array(v)) for c, v in zip(claimed, values, strict=True)
    ]
    then, now = (
        area_under_curve(*trade_off(np.array(scores), genuine))
        for scores in (old_scores, [each.score for each in found])
    )
    accepts = np.array([each.accepted for each in found])
    assert now >= then - 0.03
    assert accepts[~genuine].sum() <= np.array(old_accepts)[~genuine].sum()
    assert accepts[genuine].mean() > 0.55


def upgrades(workspace):
    query = select(events.c.detail).where(events.c.kind == EventKind.UPGRADE.value)
    return [row.detail for row in workspace.read(query)]


def model_files(workspace, facts):
    return {path.read_bytes() for path in workspace.models_folder(facts["id"]).iterdir()}


@pytest.mark.parametrize("name", SESSIONS)
def test_todays_code_scores_and_learns_as_its_model_version_did(saved, name):
    """If this fails, raise MODEL_VERSION, add a step to verify/upgrades.py and run make.py."""
    workspace, facts = saved(MODEL_VERSION, name)
    session = resume(workspace, facts["id"])
    assert probed(session, facts)[0].max() < 1e-3
    shutil.rmtree(workspace.models_folder(facts["id"]))
    assert np.median(probed(resume(workspace, facts["id"]), facts)[0]) < 2e-3
    assert upgrades(workspace) == []


@pytest.mark.parametrize("version", range(1, MODEL_VERSION))
@pytest.mark.parametrize("name", SESSIONS)
def test_an_older_model_is_migrated_once_and_its_file_kept(saved, version, name):
    workspace, facts = saved(version, name)
    files = model_files(workspace, facts)
    session = resume(workspace, facts["id"])
    moved, then, now = probed(session, facts)
    # The default profile has had a new matcher since, so only its decisions can be compared.
    assert name != "paper" or np.median(moved) < 1e-3
    if name in ("identify", "alone"):
        # These let too many strangers in, and are stricter now.
        assert_as_discerning_and_no_more_open(session, facts)
    else:
        assert now >= then - 0.01
    assert list(session.waiting) == facts["waiting"]
    assert "carried over" in " ".join(session.workspace.notices.take())
    again = resume(workspace, facts["id"])
    assert fingerprint(again.models.verifier) == fingerprint(session.models.verifier)
    assert "earlier rlgui" not in " ".join(again.workspace.notices.take())
    assert upgrades(workspace) == [{"version": MODEL_VERSION, "migrated": True, "relearned": 0}]
    for sample_id in facts["waiting"]:
        finish(again.answer(sample_id, Answer.YES, "operator"))
    close(again)
    assert files < model_files(workspace, facts)


def test_without_its_saved_model_an_older_session_is_relearned_visibly(saved):
    workspace, facts = saved(1, "default")
    shutil.rmtree(workspace.models_folder(facts["id"]))
    session = resume(workspace, facts["id"])
    _, then, now = probed(session, facts)
    assert now >= then - 0.03
    [logged] = upgrades(workspace)
    assert (logged["migrated"], logged["relearned"] > 900) == (False, True)
    assert f"{logged['relearned']:,} records" in " ".join(session.workspace.notices.take())


def test_an_undo_from_before_the_upgrade_says_that_it_relearns(saved):
    workspace, facts = saved(1, "paper")
    files, session = model_files(workspace, facts), resume(workspace, facts["id"])
    session.workspace.notices.take()
    assert finish(session.undo(session.log.get(session.log.last_answered(1)[0][1]).operator))
    assert "relearned" in " ".join(session.workspace.notices.take())
    assert files <= model_files(workspace, facts)


def test_a_damaged_model_falls_back_on_the_one_that_was_migrated(saved):
    workspace, facts = saved(1, "default")
    close(migrated := resume(workspace, facts["id"]))
    for path in workspace.models_folder(facts["id"]).glob("*-v*"):
        path.write_bytes(b"damaged")
    again = resume(workspace, facts["id"])
    assert fingerprint(again.models.verifier) == fingerprint(migrated.models.verifier)
    assert "relearned" not in " ".join(again.workspace.notices.take())


def test_erasure_reaches_the_kept_files(saved):
    workspace, facts = saved(1, "paper")
    files, session = model_files(workspace, facts), resume(workspace, facts["id"])
    erase_person(session, session.members.find("sim-0"))
    close(session)
    assert not files & model_files(workspace, facts)


def test_a_newer_model_is_refused_and_left_as_it_is(saved):
    workspace, facts = saved(MODEL_VERSION, "alone")
    files, settings = model_files(workspace, facts), resume(workspace, facts["id"]).record.settings
    workspace.write(update(galleries).values(settings=asdict(settings) | {"model_version": 99}))
    with pytest.raises(WorkspaceError, match="newer rlgui"):
        resume(workspace, facts["id"])
    assert model_files(workspace, facts) == files


def test_a_retired_setting_does_not_stop_a_session_from_opening(saved):
    workspace, facts = saved(1, "alone")
    retired = func.json_set(sessions.c.settings, "$.retired", 1, "$.default_dqn.retired", 1)
    workspace.write(sessions.update().values(settings=retired))
    then = Settings(trees=8, copies=Copies.FLAG, model_version=1)
    assert resume(workspace, facts["id"]).record.settings == then
