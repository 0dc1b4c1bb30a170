"""Doors and operators on the service."""

import base64
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import fingerprint, resume
from PIL import Image
from privacy import held_in

from rlgui.engine.verify.recovery import Recovery
from rlgui.errors import WorkspaceError
from rlgui.jobs import Waiting
from rlgui.protocol.access import OWNER
from rlgui.protocol.requests.claims import Enrol, PutAnswer
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace
from rlgui.verify.default.verifier import DefaultVerifier

CLAIMS, NEXT = "POST /sessions/1/claims", "POST /sessions/1/prompts/next"


def photo(size=(40, 60), form="PNG"):
    Image.effect_noise(size, 50).save(file := io.BytesIO(), form)
    return base64.b64encode(file.getvalue()).decode()


def test_a_door_is_told_the_decision_and_never_the_score(service):
    own, other = service.claim(), service.claim(person=7, claimed="sim-0")
    assert (own["decision"], other["decision"]) == ("accept", "reject")
    path = f"GET /sessions/1/claims/{own['id']}"
    assert service.must("door", path) == own
    assert not {"score", "threshold", "flag", "note"} & set(own)
    assert 0 < service.must("day", path)["score"] < 0.5
    assert service.ask("gate", path).status_code == 404


def test_a_key_is_logged_once_for_each_door_however_the_repeats_race(service):
    sample = service.sample(key="k")
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: service.must("door", CLAIMS, **sample), range(12)))
    assert replies == [replies[0]] * 12
    assert service.claim("gate", key="k")["id"] != replies[0]["id"]
    assert service.log("select source, key from claims") == [("door", "k"), ("gate", "k")]


def test_a_waiting_door_hears_the_answer(service):
    claim = service.claim()
    path = f"GET /sessions/1/claims/{claim['id']}?wait="
    assert service.must("door", f"{path}0.05")["answer"] is None
    with ThreadPoolExecutor(1) as pool:
        heard = pool.submit(service.must, "door", f"{path}50")
        service.answer("day", claim, "no")
    assert (heard.result()["answer"], heard.result()["final"]) == ("no", "reject")


def test_a_prompt_is_lent_to_one_operator_for_a_while(service, monkeypatch):
    first, second = service.claim()["id"], service.claim()["id"]
    assert [service.must(who, NEXT)["id"] for who in ("day", "night", "day")] == [
        first,
        second,
        first,
    ]
    assert service.must("chief", NEXT) is None
    monkeypatch.setattr("rlgui.engine.prompts.LEND_SECONDS", -1)
    service.must("day", NEXT)
    monkeypatch.setattr("rlgui.engine.prompts.LEND_SECONDS", 100)
    assert service.must("chief", NEXT)["id"] == first
    assert service.must("day", NEXT) is None


def test_anothers_answer_stands_unless_it_is_replaced(service):
    claim = service.claim()
    tries = ("day", "no"), ("day", "no"), ("night", "no"), ("night", "yes")
    assert [service.answer(who, claim, said).status_code for who, said in tries] == [
        200,
        200,
        409,
        409,
    ]
    assert (
        service.answer("night", claim, "yes", replace=True, operator="day").json()["final"]
        == "accept"
    )
    assert service.log("select operator, answer from answers") == [("day", "no"), ("night", "yes")]
    assert service.log("select operator from undos") == [("night",)]


def test_undo_is_of_ones_own_answer(service):
    first, second = service.claim(), service.claim()
    service.answer("day", first, "yes")
    service.answer("night", second, "no")
    undone = [service.must(who, "POST /sessions/1/undo") for who in ("day", "day", "chief")]
    assert (undone[0]["id"], undone[1:]) == (first["id"], [None, None])
    assert [each["id"] for each in service.must("day", "GET /sessions/1/prompts")] == [first["id"]]
    exported = service.ask("chief", "POST /sessions/1/export", table="answers", format="jsonl")
    assert '"undone_by": "day"' in exported.text


@pytest.mark.parametrize(("rule", "final"), [("model", "accept"), ("reject", "reject")])
def test_at_its_deadline_a_prompt_takes_the_sessions_rule_and_teaches_nothing(service, rule, final):
    service.must(
        "chief", "PATCH /sessions/1", controls={"deadline": {"seconds": 0.05, "then": rule}}
    )
    claim = service.claim()
    ended = service.must("door", f"GET /sessions/1/claims/{claim['id']}?wait=50")
    assert (ended["decision"], ended["answer"], ended["final"]) == ("accept", "skip", final)
    assert (service.must("day", NEXT), service.log("select * from edits")) == (None, [])
    assert service.answer("day", claim, "yes").status_code == 409


@pytest.mark.parametrize(
    ("route", "body"), [("POST /sessions/1/undo", {}), ("POST /erasures", {"name": "sim-1"})]
)
def test_doors_go_on_during_a_rebuild_which_then_takes_their_claims_in(
    service, monkeypatch, route, body
):
    service.answer("chief", service.claim(), "no")
    rebuilding, go_on, rebuild = threading.Event(), threading.Event(), Recovery.rebuild

    def held_up(*given):
        job = rebuild(*given)
        # By its second step it has read what it starts from.
        yield from (next(job), next(job))
        rebuilding.set()
        while not go_on.is_set():
            yield Waiting("")
        return (yield from job)

    monkeypatch.setattr(Recovery, "rebuild", held_up)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(service.must, "chief", route, **(body and body | {"confirmed": True}))
        assert rebuilding.wait(30)
        claims = [service.claim(person=at % 2) for at in range(6)]
        assert service.answer("day", claims[0], "yes").is_success
        assert not slow.done()
        go_on.set()
    assert claims[1]["decision"] == ("not_enrolled" if body else "accept")
    live = fingerprint(service.host.worker.engine.sessions.open[1].models.verifier)
    service.close()
    for path in service.path.glob("models/1/*"):
        path.unlink()
    with Workspace(service.path) as workspace:
        assert fingerprint(resume(workspace).models.verifier) == live


def test_sessions_run_side_by_side_and_keep_their_own_people(service):
    other = service.enrol("lobby")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: service.claim(session=1 + at % 2, claimed=f"new {at}"), range(20)))
    assert service.log("select gallery_id, count(*) from people group by 1") == [
        (1, 15),
        (other, 15),
    ]
    foreign = service.claim(session=other)
    assert service.answer("day", foreign, "yes").status_code == 404


def test_erasure_reaches_keys_photos_and_context(service):
    picture = photo()
    service.claim(key="badge-4711", photo=picture, context={"room": "B2"}, time="2026-03-01T09:30Z")
    [(kept,)] = service.log("select photo from payloads where photo is not null")
    secrets = b"badge-4711", kept[700:850], b"2026-03-01T09:30:00"
    assert all(secret in held_in(service.path) for secret in secrets)
    assert service.must("chief", "POST /erasures", name="sim-0")["sessions"] == 0
    assert service.must("chief", "POST /erasures", name="sim-0", confirmed=True)["sessions"] == 1
    assert not any(secret in held_in(service.path) for secret in (*secrets, b"sim-0"))


def test_bad_requests_say_why_and_change_nothing(service):
    claim, rows = service.claim(), service.crowd.samples(6, 5).tolist()
    before = service.log("select count(*) from events union all select count(*) from people")
    sample, people = service.sample(claimed="newcomer"), "POST /sessions/1/people"
    for status, cause, route, body in (
        (422, "needs 12 values", CLAIMS, sample | {"values": [1]}),
        (422, "values.0", CLAIMS, sample | {"values": [1e31] * 12}),
        (422, "cannot be empty", CLAIMS, sample | {"claimed": " "}),
        (422, "ISO 8601", CLAIMS, sample | {"time": "noon"}),
        (422, "JPEG or PNG", CLAIMS, sample | {"photo": photo(form="BMP")}),
        (422, "JPEG or PNG", CLAIMS, sample | {"photo": photo()[:-400]}),
        (422, "claimant", CLAIMS, sample | {"claimant": "x"}),
        (404, "no session 9", "POST /sessions/9/claims", sample),
        (404, "no claim 999", "PUT /sessions/1/claims/999/answer", {"answer": "yes"}),
        (422, "answer", f"PUT /sessions/1/claims/{claim['id']}/answer", {"answer": "none"}),
        (422, "wait", f"GET /sessions/1/claims/{claim['id']}?wait=61", {}),
        (422, "needs 5 samples", people, {"people": {"a": rows, "b": rows[:4]}}),
        (422, "same name", people, {"people": {"a": rows, "a ": rows}}),
        (409, "enrolled already", people, {"people": {"a": rows, "sim-0": rows}}),
        (422, "other features", "POST /sessions", {"name": "doors", "features": ["x"]}),
        (404, "no person or tracklet", "POST /erasures", {"name": "nobody"}),
    ):
        reply = service.ask("chief", route, **body)
        assert (reply.status_code, cause in reply.json()["cause"]) == (status, True), reply.text
    headers = {
        "Authorization": f"Bearer {service.tokens['door']}",
        "Content-Type": "application/json",
    }
    for text in ("{", '{"claimed": "\\ud800", "values": [1]}', '{"claimed": "a", "values": [NaN]}'):
        assert (
            service.http.post("/sessions/1/claims", headers=headers, content=text).status_code
            == 422
        )
    assert (
        service.log("select count(*) from events union all select count(*) from people") == before
    )


def events(service, console, after, who="day"):
    return service.must(who, f"GET /consoles/events?after={after}&wait=30", console=console)


def test_events_are_given_again_until_they_are_acknowledged_and_name_no_path(service):
    service.claim(photo=photo())
    console = service.must("day", "POST /consoles", command=False)["console"]
    service.must("day", "POST /consoles/watch-session", console=console, session=1)
    first, again = (events(service, console, 0) for _ in range(2))
    assert again["events"][:2] == first["events"][:2]
    later = service.must("day", f"GET /consoles/events?after={first['after']}", console=console)
    assert [sum("session" in each for each in batch["events"]) for batch in (first, later)] == [
        1,
        0,
    ]
    assert service.must("day", "POST /consoles/show-claim", session=1)["outside"]["photo"]
    assert str(service.path) not in str(first)
    assert service.ask("night", "GET /consoles/events", console).status_code == 404


def test_a_silent_console_holds_up_no_door_and_gives_its_prompt_back(service, monkeypatch):
    claim = service.claim()
    console = service.must("day", "POST /consoles", command=False)["console"]
    service.must("day", "POST /consoles/watch-session", console=console, session=1)
    assert service.must("day", "POST /consoles/show-claim", console=console, session=1)["lent"]
    assert service.must("night", NEXT) is None
    monkeypatch.setattr("rlgui.engine.engine.SILENT_SECONDS", 0)
    while not (prompt := service.must("night", NEXT)):
        time.sleep(0.01)
    assert prompt["id"] == claim["id"]
    assert service.ask("day", "GET /consoles/events", console).status_code == 404


def test_after_an_undo_the_deadline_counts_anew(service):
    service.answer("day", claim := service.claim(), "no")
    service.log("update events set at = '2020-01-01T00:00:00.000+00:00'")
    service.must("chief", "PATCH /sessions/1", controls={"deadline": {"seconds": 600}})
    service.must("day", "POST /sessions/1/undo")
    assert service.must("door", f"GET /sessions/1/claims/{claim['id']}?wait=0.2")["answer"] is None


def test_an_operators_console_neither_enrols_nor_takes_rows(service):
    assert service.ask("day", "POST /consoles", command=True).status_code == 403
    assert service.answer("day", service.claim(), "no", named="newcomer").status_code == 422


def test_after_a_failed_write_no_path_is_told_and_claims_go_on(service, monkeypatch):
    def full_disk(*_):
        raise WorkspaceError(f"The log in {service.path} cannot be used.")

    claim = service.claim()
    with monkeypatch.context() as broken:
        broken.setattr(VerificationJournal, "sample", full_disk)
        reply = service.ask("door", CLAIMS, **service.sample())
    assert (reply.status_code, reply.json()["cause"]) == (507, "The log in served cannot be used.")
    assert service.claim()["id"] == claim["id"] + 1


def test_stopping_during_an_enrolment_still_saves_a_waiting_answer(service, monkeypatch):
    claim, worker, enrol = service.claim(), service.host.worker, DefaultVerifier._enrol
    begun = threading.Event()

    def until_it_stops(*given):
        begun.set()
        while not worker.stopping.is_set():
            yield 0.0
        yield from enrol(*given)

    monkeypatch.setattr(DefaultVerifier, "_enrol", until_it_stops)
    worker.submit(Enrol(1, {"late": service.crowd.samples(6, 9).tolist()}), OWNER)
    assert begun.wait(30)
    worker.submit(PutAnswer(1, claim["id"], "no"), OWNER)
    service.close()
    assert service.log("select answer from answers") == [("no",)]
