"""People who last, holds, alerts and shifts, as doors and operators meet them."""

import base64
import io
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from helpers import resume
from PIL import Image
from privacy import held_in, pass_days
from service import FEATURES

from rlgui.engine.verify.session import VerificationSession
from rlgui.jobs import finish
from rlgui.store import backup
from rlgui.store.sessions import get_session
from rlgui.store.summaries import summarise
from rlgui.store.workspace import Workspace


@pytest.fixture
def desk(service):
    """Makes a console's call with a token."""

    def call(who, route, refused=False, **body):
        route, body = f"POST /consoles/{route}", body or {"words": ""}
        return service.ask(who, route, **body) if refused else service.must(who, route, **body)

    return call


def record(desk, name, session=1):
    [found] = [p for p in desk("day", "find-people", session=session) if p["name"] == name]
    return found


def impostor(service, session=1, **more):
    stranger = service.sample(7) | {"claimed": "sim-0"} | more
    return service.must("door", f"POST /sessions/{session}/claims", **stranger)


def typical(service, person=0, **more):
    """The decision on a genuine sample that is plainly theirs."""
    values = service.crowd.centres[person] + service.crowd.rng.normal(0, 0.4, 12)
    return service.claim(person=person, values=values.tolist(), **more)["decision"]


def photo(colour, side=64):
    Image.new("RGB", (side, side), colour).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def share(service, name="gate", **more):
    opening = {"name": name, "features": FEATURES, "enrolled": True} | more
    return service.must("chief", "POST /sessions", **opening)["id"]


def scored(service, claim, session=1):
    return service.must("day", f"GET /sessions/{session}/claims/{claim['id']}")


def test_a_new_door_knows_what_the_first_one_learned(service):
    def changed():
        values = (service.crowd.samples(0, 1)[0] + habit).tolist()
        return {"claimed": "sim-0", "values": values}

    habit, gate = service.crowd.rng.normal(0, 2.5, 12), share(service)
    assert len(service.must("day", f"GET /sessions/{gate}/people")["names"]) == 5

    def accepted():
        claims = (
            service.must("gate", f"POST /sessions/{gate}/claims", **changed()) for _ in range(20)
        )
        return sum(claim["decision"] == "accept" for claim in claims)

    before = accepted()
    for _ in range(25):
        service.answer("day", service.must("door", "POST /sessions/1/claims", **changed()), "yes")
    assert before <= 8 < 14 <= accepted()


def test_doors_share_a_record_by_its_name_and_two_records_can_be_merged(service, desk):
    first = record(desk, "sim-0")
    desk("chief", "edit-person", person=first["id"], name="sim-0 of the doors")
    second = record(desk, "sim-0", other := service.enrol("other"))
    assert first["id"] != second["id"]
    assert record(desk, "sim-1")["id"] == record(desk, "sim-1", other)["id"]
    refusal = service.ask("chief", "POST /sessions", name="x", features=FEATURES, enrolled=True)
    assert refusal.status_code == 409 or "people" in refusal.text
    desk("day", "suspend", person=first["id"])
    assert service.claim()["final"] == "reject"
    assert scored(service, service.claim(session=other), other)["flag"] is None
    desk("chief", "merge-people", person=second["id"], other=first["id"])
    assert len(record(desk, "sim-0", other)["enrolments"]) == 2
    assert scored(service, service.claim(session=other), other)["flag"] == "suspended"


def test_merging_within_a_session_pools_the_samples_and_keeps_both_names(service, desk):
    twin = {"sim-0 again": service.crowd.samples(0, 10).tolist()}
    service.must("chief", "POST /sessions/1/people", people=twin)
    service.claim(claimed="sim-0 again")
    kept, gone = record(desk, "sim-0"), record(desk, "sim-0 again")
    desk("chief", "merge-people", person=kept["id"], other=gone["id"])
    [enrolment] = record(desk, "sim-0")["enrolments"]
    assert (enrolment["samples"], enrolment["claims"]) == (30, 1)
    assert typical(service, claimed="sim-0 again") == "accept"
    assert len(service.must("day", "GET /sessions/1/people")["names"]) == 5


def test_a_suspended_person_is_rejected_whatever_anyone_answers(service, desk):
    service.must("chief", "PATCH /sessions/1", controls={"deadline": {"seconds": 600}})
    waiting = service.claim()
    service.must("chief", "PATCH /sessions/1/people", name="sim-0", suspended=True)
    assert scored(service, waiting)["final"] == "reject"
    claim = service.claim()
    service.answer("day", claim, "yes")
    assert (claim["asked"], scored(service, claim)["final"]) == (False, "reject")
    person = record(desk, "sim-0")["id"]
    assert desk("day", "reinstate", refused=True, person=person).status_code == 403
    desk("chief", "reinstate", person=person)
    assert typical(service) == "accept"


def plain_claim(service):
    claim = service.claim(values=(service.crowd.centres[0] + 0.01).tolist())
    assert (claim["decision"], claim["asked"]) == ("accept", True)
    return claim


def test_a_suspension_holds_for_every_record_of_the_name_and_for_later_ones(service, desk):
    def flags():
        return [scored(service, service.claim(session=at), at)["flag"] for at in sessions]

    sessions = [1, service.enrol("other")]
    desk("day", "suspend", person=record(desk, "sim-0")["id"])
    sessions.append(service.enrol("later"))
    assert flags() == ["suspended"] * 3
    assert all(record(desk, "sim-0", at)["suspended"] for at in sessions)
    desk("chief", "reinstate", person=record(desk, "sim-0", sessions[1])["id"])
    assert flags() == [None] * 3


def test_a_suspension_does_not_change_who_was_let_in(service):
    claim = plain_claim(service)
    service.must("chief", "PATCH /sessions/1/people", name="sim-0", suspended=True)
    exported = service.ask("chief", "POST /sessions/1/export", format="jsonl").json()
    assert exported["final"] == scored(service, claim)["final"] == "accept"
    assert service.must("day", "GET /sessions/1/prompts") == []


def test_a_suspension_turns_away_a_door_that_still_waits(service, monkeypatch):
    claim, waits, wait_for = plain_claim(service), threading.Event(), VerificationSession.wait_for

    def telling(*arguments):
        waits.set()
        return wait_for(*arguments)

    monkeypatch.setattr(VerificationSession, "wait_for", telling)
    with ThreadPoolExecutor() as doors:
        told = doors.submit(service.must, "door", f"GET /sessions/1/claims/{claim['id']}?wait=30")
        assert waits.wait(10)
        service.must("chief", "PATCH /sessions/1/people", name="sim-0", suspended=True)
    assert told.result()["final"] == "reject"


@pytest.mark.parametrize("how", ["erasure", "retention"])
def test_a_name_that_is_only_claimed_is_nobody_and_goes_with_its_claims(service, desk, how):
    claim = service.claim(claimed="sim-passer", photo=photo("blue"))
    assert claim["decision"] == "not_enrolled"
    assert service.log("select count(*) from directory") == [(5,)]
    assert len(desk("day", "find-people")) == len(desk("day", "find-people", session=1)) == 5
    [(kept,)] = service.log("select photo from payloads where photo not null")
    if how == "erasure":
        done = service.must("chief", "POST /erasures", name="sim-passer", confirmed=True)
        assert done["lines"] == [
            "Person 'sim-passer' in session 1: 0 enrolment samples, and 1 other sample"
        ]
    else:
        service.claim(claimed="sim-lately")
        service.log(f"update events set at = '2020' where id = {claim['id']}")
        service.must("chief", "PUT /retention", days=30)
        assert b"sim-lately" in held_in(service.path)
    assert not [trace for trace in (b"sim-passer", kept) if trace in held_in(service.path)]
    assert typical(service) == "accept"


@pytest.mark.parametrize("how", ["everywhere", "here", "rows"])
def test_someone_is_enrolled_after_their_first_claims_and_keeps_them(service, desk, how):
    for _ in range(20):
        service.claim(person=6)
    if how == "rows":
        rows = {"sim-6": service.crowd.samples(6, 20).tolist()}
        service.must("chief", "POST /sessions/1/people", people=rows)
    else:
        adding = {"person": None, "name": "sim-6", "everywhere": how == "everywhere"}
        person = desk("chief", "edit-person", **adding)
        desk("chief", "enrol-from-claims", person=person, gallery=1)
    assert typical(service, person=6) == "accept"
    [enrolment] = record(desk, "sim-6")["enrolments"]
    assert (enrolment["samples"], enrolment["claims"]) == (20, 21)
    assert service.log("select count(*) from directory") == [(6,)]


def test_every_name_that_someone_had_leaves_the_notes(service, desk):
    person, other = record(desk, "sim-0")["id"], record(desk, "sim-1")["id"]
    for name in ("second name", "third name"):
        desk("chief", "edit-person", person=person, name=name)
    twin = desk("chief", "edit-person", person=None, name="merged name")
    desk("chief", "merge-people", person=person, other=twin)
    notes = "came with sim-0, second name, third name and merged name"
    desk("chief", "edit-person", person=other, notes=notes)
    service.claim(claimed="second name")
    service.claim(person=1, context={"with": "second name"})
    service.must("chief", "POST /erasures", name="third name", confirmed=True)
    assert not re.search(rb"sim-0|(second|third|merged) name", held_in(service.path))
    assert desk("day", "show-person", person=other)["notes"].startswith("came with (erased), ")


def test_a_former_name_that_someone_else_has_now_stays_theirs(service, desk):
    person, other = record(desk, "sim-0")["id"], record(desk, "sim-1")["id"]
    for whom, name in ((person, "passed on"), (person, "last name"), (other, "passed on")):
        desk("chief", "edit-person", person=whom, name=name)
    desk("chief", "edit-person", person=other, notes="ask passed on")
    service.must("chief", "POST /erasures", person=person, confirmed=True)
    assert desk("day", "show-person", person=other)["notes"] == "ask passed on"


def test_a_suspension_is_no_error_of_the_model(service):
    service.must("chief", "PATCH /sessions/1/people", name="sim-0", suspended=True)
    for person in (0, 0, 1):
        service.answer("day", service.claim(person=person), "yes")
    with Workspace(service.path, writable=False) as opened:
        assert summarise(opened, get_session(opened, 1)).judged == 1


def test_enrolling_again_starts_over(service):
    stranger = {"sim-0": service.crowd.samples(7, 20).tolist()}
    assert service.ask("chief", "POST /sessions/1/people", people=stranger).is_client_error
    service.must("chief", "POST /sessions/1/people", people=stranger, again=True)
    assert (typical(service, 7, claimed="sim-0"), typical(service)) == ("accept", "reject")


def test_a_hold_raises_an_alert_that_is_noted_cleared_and_closed(service, desk):
    service.must("chief", "PATCH /sessions/1", controls={"hold": {"rejects": 3}})
    earlier = service.claim(person=1)
    tries = [impostor(service, context={"door": "North"}) for _ in range(3)]
    assert scored(service, service.claim())["flag"] == "held"
    assert typical(service, person=2) == "accept"
    [alert] = [a for a in desk("day", "list-alerts", closed_too=False) if a["alarm"] == "held"]
    assert (alert["name"], alert["place"], alert["held"]) == ("sim-0", "North", True)
    assert service.must("day", "POST /sessions/1/prompts/next")["id"] != earlier["id"]

    closing = {"alert": alert["id"], "text": "", "close": True}
    assert "still held" in desk("day", "note-alert", refused=True, **closing).text
    desk("day", "note-alert", alert=alert["id"], text="Rang the lobby")
    desk("night", "clear-hold", person=alert["person"], alert=alert["id"])
    desk("night", "note-alert", **closing)
    case = desk("day", "show-alert", alert=alert["id"])
    assert {each["id"] for each in tries} <= {each[0] for each in case["attempts"]}
    done = {(each["operator"], each["kind"], each["text"] or "") for each in case["actions"]}
    assert done == {
        ("day", "note", "Rang the lobby"),
        ("night", "clear", ""),
        ("night", "close", ""),
    }
    assert typical(service) == "accept"


def test_a_hold_ends_with_its_delay_and_only_rejects_in_a_row_count(service):
    service.must(
        "chief", "PATCH /sessions/1", controls={"hold": {"rejects": 2, "seconds": 600}, "budget": 0}
    )
    for _ in range(3):
        impostor(service)
        assert typical(service) == "accept"
    impostor(service), impostor(service)
    assert service.claim()["decision"] == "reject"
    early, late = ((datetime.now(UTC) + timedelta(seconds=s)).isoformat() for s in (300, 601))
    assert (typical(service, time=early), typical(service, time=late)) == ("reject", "accept")


def test_a_shifts_report_tells_who_did_what_and_keeps_text_as_text(service, desk):
    service.answer("day", service.claim(context={"door": "<b>North</b>"}), "no")
    service.claim(person=1)
    desk("day", "hand-over", successor="night", text="Mind the <i>lobby</i>")
    service.answer("night", service.claim(person=2), "no")
    before, now = (desk("night", "report-shift", previous=each)["page"] for each in (True, False))
    assert "&lt;b&gt;North" in before and "Mind the &lt;i&gt;lobby" in before
    assert ("sim-0" in before, "sim-2" in before) == (True, False)
    assert ("sim-0" in now, "sim-2" in now) == (False, True)
    assert "1 prompt with no answer" in now


@pytest.mark.parametrize("how", ["erasure", "retention"])
def test_photos_and_notes_go_with_their_person(service, desk, monkeypatch, how):
    details = {"contact": "ext. 44110", "notes": "wears a red scarf", "photo": photo("red")}
    service.must("chief", "PATCH /sessions/1/people", name="sim-0", **details)
    service.claim(photo=photo("blue"))
    desk("day", "suspend", person=record(desk, "sim-0")["id"], text="left the firm")
    photos = service.log("select photo from payloads union select photo from directory")
    traces = [b"44110", b"red scarf", b"left the firm", *(p for (p,) in photos if p)]
    assert sum(trace in held_in(service.path) for trace in traces) == 5
    if how == "erasure":
        service.must("chief", "POST /erasures", name="sim-0", confirmed=True)
    else:
        pass_days(monkeypatch, 40)
        service.must("chief", "PUT /retention", days=30)
    assert not [trace for trace in traces if trace in held_in(service.path)]


@pytest.mark.parametrize("sent", ["bm8gcGhvdG8=", photo("red", 2100)], ids=["no image", "huge"])
def test_a_bad_photo_is_refused_and_logs_nothing(service, sent):
    reply = service.ask("door", "POST /sessions/1/claims", **service.sample(photo=sent))
    assert reply.is_client_error and "JPEG or PNG" in reply.text
    assert service.log("select count(*) from samples") == [(0,)]


def test_deleting_a_session_leaves_its_people_to_the_others(service, desk):
    gate = share(service)
    service.answer("day", service.claim(context={"door": "Old annexe"}), "yes")
    desk("chief", "delete-session", session=1)
    assert b"Old annexe" not in held_in(service.path)
    assert [each["id"] for each in service.must("door", "GET /sessions")] == [gate]
    assert typical(service, session=gate) == "accept"
    assert service.ask("door", "POST /sessions/1/claims", **service.sample()).status_code == 404
    desk("chief", "delete-session", session=gate, with_people=True)
    assert b"sim-0" not in held_in(service.path)


def test_a_backup_made_while_claims_flow_has_all_that_came_before_it(service, tmp_path):
    made, stop = [service.claim(person=at % 5) for at in range(40)], threading.Event()

    def flow():
        while not stop.is_set():
            service.claim("gate")

    (door := threading.Thread(target=flow)).start()
    try:
        finish(backup.back_up(service.path, tmp_path / "copy.zip"))
    finally:
        stop.set()
        door.join()
    finish(backup.restore(tmp_path / "copy.zip", tmp_path / "restored"))
    with Workspace(tmp_path / "restored") as restored:
        session = resume(restored)
        assert {each["id"] for each in made} <= {each.id for each in session.log.oldest(10**6, 0)}
        assert len(session.gallery.enrolled_names()) == 5
