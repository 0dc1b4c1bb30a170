"""Crashes, full disks and damaged files."""

import os
import shutil
import signal
import time

import numpy as np
import pytest
from helpers import close, commit, fingerprint, resume, start, true_answer

from rlgui.engine.verify import recovery
from rlgui.errors import WorkspaceError
from rlgui.files import LOG_NAME
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import finish
from rlgui.protocol.records import Answer
from rlgui.store.workspace import Workspace

KILLS = int(os.environ.get("RLGUI_KILLS", "6"))
_KILLS_A_WORKSPACE = 10


def answer_for_ever(folder, acknowledgements, seed):
    """Each line goes out only once its call has returned."""
    recovery._REDO_SECONDS, recovery._REDO_TO_SAVE_RATIO = 0.02, 0
    rng, session = np.random.default_rng(seed), resume(Workspace(folder))
    os.write(acknowledgements, b"\n")
    while True:
        values = rng.uniform(0.05, 0.2, len(session.features))
        checked = session.check(Sample(1, f"sim-0{rng.integers(1, 6)}", values, {}))
        for _ in range(1 + (rng.random() < 0.05)):
            answer = Answer(rng.choice(["yes", "no"]))
            # Answering again takes the first answer back, so for a moment neither need stand.
            os.write(acknowledgements, f"{checked.sample_id} pending\n".encode())
            finish(session.answer(checked.sample_id, answer, "test"))
            os.write(acknowledgements, f"{checked.sample_id} {answer}\n".encode())
        commit(session)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_killed_process_loses_no_acknowledged_answer(tmp_path):
    rng, checked = np.random.default_rng(0), 0
    for kill in range(KILLS):
        folder = tmp_path / str(kill // _KILLS_A_WORKSPACE)
        if not folder.exists():
            with Workspace(folder) as workspace:
                start(workspace, trees=5, budget=0.5)
            acknowledged = {}
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                answer_for_ever(folder, writing, kill)
            finally:
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading) as lines:
            lines.readline()
            time.sleep(rng.uniform(0, 0.25))
            os.kill(child, signal.SIGKILL)
            assert os.waitpid(child, 0)[1] == signal.SIGKILL
            acknowledged |= dict(line.split() for line in lines)
        acknowledged = {sample: said for sample, said in acknowledged.items() if said != "pending"}
        with Workspace(folder) as workspace:
            session = resume(workspace)
            for sample, said in acknowledged.items():
                assert session.log.get(int(sample)).answer == said
        checked += len(acknowledged)
        copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("models"))
        with Workspace(copy) as workspace:
            from_the_log = resume(workspace).models.verifier
        shutil.rmtree(copy)
        assert fingerprint(session.models.verifier) == fingerprint(from_the_log)
    assert checked


def answered(workspace):
    session = start(workspace, budget=1, trees=3)
    checked = session.step()
    finish(session.answer(checked.sample_id, true_answer(checked), "test"))
    close(session)
    return session


def test_a_full_disk_says_what_to_do_and_keeps_what_was_saved(tmp_path):
    with Workspace(tmp_path) as workspace:
        session = answered(workspace)
        saved = fingerprint(session.models.verifier)
        workspace._connection.exec_driver_sql("PRAGMA max_page_count = 1")
        for _ in range(100):
            session.step()
        with pytest.raises(WorkspaceError, match=r"disk is full.*Make room"):
            commit(session)
    with Workspace(tmp_path) as workspace:
        session = resume(workspace)
        assert (session.tally.seen, fingerprint(session.models.verifier)) == (1, saved)


def test_a_checkpoint_with_one_wrong_bit_is_set_aside_and_rebuilt(workspace):
    saved = fingerprint(answered(workspace).models.verifier)
    newest = max(workspace.models_folder(1).iterdir())
    damaged = bytearray(newest.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    newest.write_bytes(damaged)
    session = resume(workspace)
    assert fingerprint(session.models.verifier) == saved
    assert "is damaged, so the models were rebuilt" in session.workspace.notices.take()[0]
    assert newest.with_suffix(".damaged").read_bytes() == damaged


def test_an_emptied_log_is_not_started_anew_over_its_models(tmp_path):
    with Workspace(tmp_path) as workspace:
        answered(workspace)
    (tmp_path / LOG_NAME).write_bytes(b"")
    with pytest.raises(WorkspaceError, match=r"is empty.*Put back a copy"):
        Workspace(tmp_path)
    assert list(tmp_path.glob("models/1/*"))
