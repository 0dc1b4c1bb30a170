import json

import numpy as np
import pytest
from footage import Footage, draw
from helpers import CMU, Crowd, needs_real_data, write_rows
from typists import prose, typed

from rlgui.benchmark.halves import People
from rlgui.benchmark.verify import protocols, rates
from rlgui.benchmark.verify.comparisons import run_peer
from rlgui.benchmark.verify.peers import PEERS
from rlgui.benchmark.verify.run import run_split
from rlgui.benchmark.verify.samples import read_samples
from rlgui.benchmark.verify.self_training import SelfTrainingNeighbours
from rlgui.inputs.samples.simulated import typists
from rlgui.jobs import finish
from rlgui.protocol.profile import Profile
from rlgui.reid.training import model as training
from rlgui.verify import curves


@pytest.fixture
def table(tmp_path):
    return write_rows(tmp_path / "typists.csv", list(typists(people=5, visits=3, entries=20)))


def results(tmp_path, name):
    return json.loads((tmp_path / f"benchmark-{name}/results.json").read_text(encoding="utf-8"))


def test_error_rates_of_a_case_worked_by_hand():
    scores, genuine = np.array([1, 2, 3, 5, 4, 6, 7, 8.0]), np.arange(8) < 4
    curve = curves.trade_off(scores, genuine)
    assert (curves.equal_error_rate(*curve), curves.area_under_curve(*curve)) == (0.25, 15 / 16)
    assert rates.f1(genuine, scores < 3.5) == pytest.approx(6 / 7)


@pytest.mark.parametrize("protocol", [protocols.paper, protocols.drift, protocols.unclaimed])
def test_no_claim_was_enrolled_on(table, protocol):
    exam = protocol(read_samples(table), np.random.default_rng(0))
    enrolled = {row.tobytes() for rows in exam.enrolment.values() for row in rows}
    assert not enrolled & {row.tobytes() for row in exam.values}


def test_drift_keeps_time_order_and_its_share_of_impostors(table):
    samples = read_samples(table)
    exam = protocols.drift(samples, np.random.default_rng(0), impostors=0.2)
    place = {row.tobytes(): at for at, row in enumerate(samples.values)}
    rows = np.array([place[row.tobytes()] for row in exam.values])
    assert all((np.diff(rows[exam.truth == person]) > 0).all() for person in range(5))
    assert (np.diff(samples.visit[rows]) >= 0).all()
    assert exam.genuine.mean() == pytest.approx(0.8, abs=0.01)
    assert set(exam.truth) > set(exam.enrolment) == set(exam.claimed)


@pytest.mark.parametrize("name", PEERS)
def test_each_peer_is_better_than_chance(table, name):
    exam = protocols.drift(read_samples(table), np.random.default_rng(0))
    assert rates.figures(exam, finish(run_peer(name, exam, 0)))["AUC"] > 0.6


@needs_real_data
def test_scaled_manhattan_gives_the_published_error_rate():
    exam = protocols.cmu(read_samples(CMU), np.random.default_rng(0))
    found = rates.figures(exam, finish(run_peer("Scaled Manhattan", exam, 0)))
    assert found["EER"] == pytest.approx(0.0962, abs=0.0005)


def test_a_benchmark_writes_its_table_plots_seeds_and_spread(rlgui, table, tmp_path):
    code, said = rlgui("benchmark", "asking", "--data", table, "--repeats", 2, "--seed", 7)
    found = results(tmp_path, "asking")
    assert (code, found["seeds"], found["simulated"]) == (0, [7, 8], True)
    assert {"rlgui", "torch"} <= set(found["versions"])
    f1 = found["tables"]["Who picks the prompts"]["gate, 30%"]["F1"]
    assert f1["sd"] == pytest.approx(np.std(f1["values"], ddof=1))
    assert "(simulated data)" in said
    assert "(simulated data)" in (tmp_path / "benchmark-asking/f1-by-share-asked.svg").read_text()


def test_reid_benchmarks_take_a_users_own_tracklets(rlgui, tmp_path, monkeypatch):
    for profile in Profile:
        monkeypatch.setitem(training.ROUNDS, profile, 1)
    footage = Footage(16, frames=10)
    for rows, person, camera in zip(footage.features, footage.people, footage.cameras, strict=True):
        (tmp_path / f"own/{person}").mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / f"own/{person}/{camera}.npy", rows)
    assert rlgui("benchmark", "reid", "--data", "own", "--repeats", 1)[0] == 0
    pooled = results(tmp_path, "reid")["tables"]["Pooling, with each profile's metric"]
    assert pooled["default, 2 random frames pooled"]["Images"]["mean"] == 4
    assert pooled["default, all frames pooled"]["Rank-1"]["mean"] > 0.8


def test_missing_data_says_how_to_get_it(rlgui):
    assert rlgui("benchmark", "drift") == (
        1,
        "error: Run 'rlgui data get cmu' first, or give --data a path.\n",
    )


def test_the_two_halves_share_nobody(table):
    samples = read_samples(table)
    halves = [samples.of_people(half.among(5)) for half in (People.TUNING, People.HELD_OUT)]
    tuning, held_out = ({row.tobytes() for row in half.values} for half in halves)
    assert [len(half.people) for half in halves] == [3, 2]
    assert (len(tuning | held_out), tuning & held_out) == (len(samples.values), set())


def test_the_self_training_peer_learns_from_the_stream():
    crowd = Crowd(12, drift=2.0)
    enrolment = {person: crowd.samples(person, 20) for person in range(8)}
    claimed, values, genuine = map(np.array, zip(*crowd.claims(8, 1500), strict=True))
    exam = protocols.ClaimSplit(enrolment, claimed, np.where(genuine, claimed, -1), values)
    whole, late = (
        finish(run_split("peer", each, SelfTrainingNeighbours(0.1))).margins[-100:] < 0
        for each in (exam, exam.part(slice(-100, None)))
    )
    assert rates.f1(genuine[-100:], whole) > rates.f1(genuine[-100:], late) + 0.05


@pytest.mark.parametrize(
    ("name", "title", "row", "column"),
    [
        ("desk", "After a quiet spell", "default", "Then FPR"),
        ("alone", "One person enrolled", "5 samples", "FPR"),
        ("slide", "A slide towards a stranger", "Unattended", "Stranger accepted before"),
        ("manners", "Another manner", "rlgui", "FPR, old manner"),
        ("forecast", "Expected rates", "20% false, operator away: false rejects", "Shown"),
    ],
)
def test_the_desk_benchmarks_take_a_users_own_table(
    rlgui, table, tmp_path, name, title, row, column
):
    assert rlgui("benchmark", name, "--data", table, "--repeats", 1)[0] == 0
    assert results(tmp_path, name)["tables"][title][row][column]["mean"] < 0.6


@pytest.mark.parametrize(
    ("name", "title", "row", "figure"),
    [
        ("episodes", "Episodes", "The DQN", "F1"),
        ("hands", "A change of hands", "The rule", "Noticed"),
    ],
)
def test_the_benchmarks_of_episodes(rlgui, table, tmp_path, name, title, row, figure):
    assert rlgui("benchmark", name, "--data", table, "--repeats", 1)[0] == 0
    assert results(tmp_path, name)["tables"][title][row][figure]["mean"] > 0.6


@pytest.mark.parametrize(
    ("name", "title", "row", "figure"),
    [
        ("link", "Pair F1", "Three in ten missing", "rlgui"),
        ("find", "Search by photo", "rlgui", "Right person first"),
    ],
)
def test_the_benchmarks_of_a_site(rlgui, tmp_path, name, title, row, figure):
    draw(tmp_path, people=12, frames=4, cameras="abc")
    for folder in list(tmp_path.glob("[abc]/p*")):
        (tmp_path / "own" / folder.name).mkdir(parents=True, exist_ok=True)
        folder.rename(tmp_path / "own" / folder.name / folder.parent.name)
    assert rlgui("benchmark", name, "--data", "own", "--repeats", 1, "--encoder", "colour")[0] == 0
    assert results(tmp_path, name)["tables"][title][row][figure]["mean"] > 0.6


def test_typenets_protocol_takes_a_users_own_log(rlgui, tmp_path):
    rng = np.random.default_rng(0)
    keys = (
        {"subject": person, "sentence": at, "key": key, "press": round(down), "release": round(up)}
        for person in range(5)
        for at in range(10)
        for key, down, up in map(dict.values, typed(person, prose(50, rng), rng))
    )
    assert rlgui("benchmark", "typenet", "--data", write_rows(tmp_path / "k.csv", [*keys]))[0] == 0
    found = results(tmp_path, "typenet")["tables"]["TypeNet's protocol"]["rlgui"]
    assert (found["People"]["mean"], found["Mean EER"]["mean"] < 0.2) == (5, True)
