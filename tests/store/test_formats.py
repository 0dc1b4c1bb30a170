"""What a release saved opens whole. These files hold simulated people, and are never remade."""

import json
import shutil
from dataclasses import replace

import pytest
from footage import Footage, matched
from helpers import CPU, ROOT, resume

from rlgui.engine.reid.session import ReviewSession
from rlgui.jobs import finish
from rlgui.protocol.exports import LogTable
from rlgui.store.export.tables import export_log
from rlgui.store.workspace import Workspace


@pytest.fixture(params=sorted((ROOT / "tests/formats").glob("*.zip")), ids=lambda path: path.stem)
def saved(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "saved")
    return tmp_path / "saved"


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
    # The release judged by the answer, even where the stream had the truth.
    for row in then:
        row.pop("model_was_right", None)
    assert [] != then == [{name: row[name] for name in then[0]} for row in now]


def test_its_sessions_resume_with_their_models_and_prompts(saved):
    facts = json.loads((saved / "facts.json").read_text())
    with Workspace(saved / "workspace") as workspace:
        for number, then in facts["sessions"].items():
            session = resume(workspace, int(number))
            assert not [text for text in session.take_warnings() if "damaged" in text]
            assert (list(session.waiting), session.shared.enrolled_names()) == (
                then["waiting"],
                then["people"],
            )
            sample = session.log.get(then["waiting"][0])
            found = session.models.verifier.assess(sample.claimed_id, session.log.values(sample.id))
            assert found.score == pytest.approx(then["score"], abs=1e-3)
            assert finish(session.undo(session.sample(session.log.last_answered(1)[0][1]).operator))
        review = ReviewSession.resume(workspace, 4, CPU)
        assert (review.waiting, review.queries[0].confirmed) == (facts["waiting"], ("p0",))


def test_its_model_still_matches(saved, tmp_path, workspace):
    source = replace(Footage(8, seed=5).save(tmp_path), model=saved / "model")
    queries = matched(workspace, source).queries.values()
    assert [each.best.gallery_name for each in queries] == [f"p{at}" for at in range(8)]
