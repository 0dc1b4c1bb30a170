import json

import numpy as np
import pytest
from footage import Footage, draw
from helpers import CMU, Crowd, needs_real_data, write_rows
from typists import prose, typed

from rlgui.benchmark.catalogue import People
from rlgui.benchmark.results import Pooled, Term
from rlgui.benchmark.speed import growth
from rlgui.benchmark.speed.crowd import Crowd as EngineCrowd
from rlgui.benchmark.verify import protocols, rates
from rlgui.benchmark.verify.comparisons import run_peer
from rlgui.benchmark.verify.logins.office import PeerLockout
from rlgui.benchmark.verify.logins.rules import Recorded, tuned
from rlgui.benchmark.verify.peers import PEERS
from rlgui.benchmark.verify.run import run_split
from rlgui.benchmark.verify.samples import read_samples
from rlgui.benchmark.verify.self_training import SelfTrainingNeighbours
from rlgui.engine.engine import Engine
from rlgui.inputs.samples.simulated import typists
from rlgui.jobs import finish
from rlgui.protocol.dqn import Device
from rlgui.protocol.verify.episodes import EpisodeAction
from rlgui.reid.training import model as training
from rlgui.verify import curves
from rlgui.verify.stopping.simulated_logins import BREAK_IN_COST, SAMPLE_COST


@pytest.fixture
def table(tmp_path):
    return write_rows(tmp_path / "typists.csv", list(typists(people=5, visits=3, entries=20)))


def clouds(path, people, change=0.0):
    """Simulated people who are easy to tell apart. Each moves by `change` for the second visit."""
    crowd = Crowd(people)
    rows = [
        {"subject": f"p{person}", "session": visit, **{f"f{at}": x for at, x in enumerate(values)}}
        for person, shift in enumerate(crowd.rng.normal(0, change, crowd.centres.shape))
        for visit in range(3)
        for values in (crowd.samples(person, 30) + (visit == 1) * shift).tolist()
    ]
    return write_rows(path / "simulated.csv", rows)


def means(row):
    return {name: cell["mean"] for name, cell in row.items()}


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
    assert rates.figures(exam, finish(run_peer(name, exam, 0)))["AUC"] > 0.7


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
    monkeypatch.setattr(training, "ROUNDS", 1)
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
    ("name", "title", "row", "errors"),
    [
        ("desk", "After a quiet spell", "default", ("Then FPR", "FNR")),
        ("alone", "One person enrolled", "15 samples", ("FPR", "FNR")),
    ],
)
def test_the_desk_benchmarks_take_a_users_own_table(rlgui, tmp_path, name, title, row, errors):
    """Both kinds of error are summed, so chance gives 1, and so does refusing everyone."""
    assert rlgui("benchmark", name, "--data", clouds(tmp_path, 8), "--repeats", 1)[0] == 0
    found = means(results(tmp_path, name)["tables"][title][row])
    assert sum(found[each] for each in errors) < 0.4


def test_five_people_are_too_few_for_any_forecast(rlgui, table, tmp_path):
    assert rlgui("benchmark", "forecast", "--data", table, "--repeats", 1)[0] == 0
    rows = results(tmp_path, "forecast")["tables"]["Expected rates"].values()
    assert list(map(means, rows)) == [{"Shown": 0}] * 8


@pytest.mark.parametrize(
    ("name", "title", "row", "figure"),
    [
        ("episodes", "Episodes", "The DQN", "F1"),
        ("hands", "A change of hands", "The DQN", "Noticed"),
    ],
)
def test_the_benchmarks_of_episodes(rlgui, tmp_path, name, title, row, figure):
    assert rlgui("benchmark", name, "--data", clouds(tmp_path, 10), "--repeats", 1)[0] == 0
    assert results(tmp_path, name)["tables"][title][row][figure]["mean"] > 0.9


@pytest.mark.parametrize(
    ("name", "title", "row", "figure"),
    [
        ("link", "Three in ten missing", "rlgui", "Pair F1"),
        ("find", "Search by photo", "rlgui", "Right person first"),
    ],
)
def test_the_benchmarks_of_a_site(rlgui, tmp_path, name, title, row, figure):
    draw(tmp_path, people=12, frames=4, cameras="abc")
    for folder in list(tmp_path.glob("[abc]/p*")):
        (tmp_path / "own" / folder.name).mkdir(parents=True, exist_ok=True)
        folder.rename(tmp_path / "own" / folder.name / folder.parent.name)
    assert rlgui("benchmark", name, "--data", "own", "--repeats", 1, "--encoder", "colour")[0] == 0
    assert results(tmp_path, name)["tables"][title][row][figure]["mean"] > 0.9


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


def test_a_slide_at_a_staffed_desk_is_asked_about_and_gains_little(rlgui, tmp_path):
    assert rlgui("benchmark", "slide", "--data", clouds(tmp_path, 10), "--repeats", 1)[0] == 0
    rows = results(tmp_path, "slide")["tables"]["A slide towards a stranger, with no lockout"]
    found = means(rows["Attended, a minute apart"])
    assert (len(rows), found["Asked"]) == (4, 1)
    assert found["… at the end"] < 0.2
    assert found["Person accepted at the end"] > 0.85


def test_yes_answers_put_a_change_right(rlgui, tmp_path):
    changed = clouds(tmp_path, 10, change=2.0)
    assert rlgui("benchmark", "corrected", "--data", changed, "--repeats", 1)[0] == 0
    found = results(tmp_path, "corrected")["tables"]["Everyone changes"]["rlgui"]
    refusals, *errors = means(found).values()
    assert 0.5 < refusals < 6
    assert max(errors) < 0.2


def test_logins_keep_strangers_and_replays_out_and_add_up_their_cost(rlgui, tmp_path):
    options = "--data", clouds(tmp_path, 10), "--repeats", 1, "--claims", 100
    assert rlgui("benchmark", "logins", *options)[0] == 0
    tables = results(tmp_path, "logins")["tables"]
    for row in tables["Staffed"].values():
        refused, broken, entries, _, cost, *_ = means(row).values()
        assert (row["Owners refused"]["of"], row["Break-ins"]["of"]) == (6 * 2 * 6, 6 * 2)
        assert (refused < 0.1, broken <= 0.25) == (True, True)
        assert cost == pytest.approx(refused + BREAK_IN_COST * broken + SAMPLE_COST * entries)
    replays = tables["Replays that break in"]
    assert set(means(replays["rlgui, the DQN"]).values()) == {0}
    assert set(means(replays["rlgui, tuned rule"]).values()) == {0}
    assert replays["Self-training neighbours, tuned rule"]["Exact"]["mean"] > 0.8


def test_a_tuned_rule_makes_up_for_margins_that_are_off_centre():
    genuine = np.arange(400) < 200
    margins = np.random.default_rng(0).normal(np.where(genuine, 0.01, 0.04), 0.01, (5, 400)).T
    rule = tuned(Recorded(margins, np.zeros(400, int), genuine, np.ones(400, bool)), False)
    verdicts = [rule.verdict(each.tolist(), limit=5, failures=0) for each in margins]
    assert np.mean(np.equal(verdicts, EpisodeAction.ACCEPT) == genuine) > 0.97


def test_the_lockout_holds_after_three_refusals_and_then_for_twice_as_long():
    lockout = PeerLockout()
    for time in (0, 10, 20):
        assert (lockout.holds(time), lockout.failures(time)) == (False, time // 10)
        lockout.note_refusal(time)
    assert (lockout.holds(919), lockout.holds(920), lockout.failures(2000)) == (True, False, 0)
    for time in (980, 990, 1000):
        lockout.note_refusal(time)
    assert (lockout.holds(2799), lockout.holds(2800)) == (True, False)
    lockout.note_entry(1100)
    assert not lockout.holds(1100)


def test_an_interval_is_wide_when_one_person_has_all_the_errors():
    people, found = np.arange(1000) // 100, []
    for errors in (people == 0, np.arange(1000) % 10 == 0):
        pooled = Pooled()
        for _ in range(2):
            pooled.add([Term(people, errors)])
        found.append(pooled.summary())
    assert [(each["count"], each["of"]) for each in found] == [(200, 2000)] * 2
    assert [each["high"] - each["low"] for each in found] == pytest.approx([0.3, 0])


def test_each_row_of_the_ablation_runs_and_leaving_out_matters(rlgui, tmp_path):
    options = "--data", clouds(tmp_path, 9), "--repeats", 1, "--claims", 100
    assert rlgui("benchmark", "ablation", *options)[0] == 0
    rows = results(tmp_path, "ablation")["tables"]["Left out, attended"]
    assert rows["Nothing"]["F1"]["mean"] > 0.8
    assert len({row["F1"]["mean"] for row in rows.values()}) > 1


def test_what_is_timed_as_forgetting_does_forget(tmp_path):
    with growth.TimedWorkspace(tmp_path / "workspace") as workspace:
        crowd = finish(EngineCrowd.start(Engine(workspace, Device.CPU, True), 6, seed=0))
        finish(growth.first_day(crowd, 10))
        finish(crowd.milliseconds_a_claim(200))
        erasing, expiring, undoing = finish(growth.forget(crowd, workspace, 10)).values()
        assert not crowd.session.gallery.is_enrolled("p1")
        kept = [each.answerable for each in crowd.session.log.oldest(50, 0)]
        assert (any(kept[:10]), any(kept[10:])) == (False, True)
    assert min(erasing.rewriting, expiring.rewriting, undoing.seconds) > undoing.rewriting == 0


def test_growth_is_scaled_down_by_the_claims(rlgui, tmp_path):
    assert rlgui("benchmark", "speed-growth", "--claims", 300)[0] == 0
    found = results(tmp_path, "speed-growth")
    erasing = means(found["tables"]["Forgetting"]["Erase one person"])
    assert erasing["Ratio"] == pytest.approx(erasing["After 300, s"] / erasing["After 30, s"])
    assert found["simulated"]
    assert found["tables"]["More people"]["30"]["Peak memory, MB"]["mean"] > 50
