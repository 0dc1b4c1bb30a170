"""A simulated login: own passwords, consent, the other check, passes and shadow mode."""

from contextlib import closing

import numpy as np
import pytest
from helpers import read_rows
from privacy import held_in
from service import FEATURES, Service
from typists import hidden, typed

from rlgui.api import RlguiError, Verifier

PASSWORDS = {"p0": "zebrafolk", "p1": "a much longer one, with spaces and all", "p2": "quince"}


class Web:
    def __init__(self, service):
        self.service, self.rng = service, np.random.default_rng(0)

    def send(self, name, typist=None, who="web", password=None, **more):
        keys = hidden(
            int(name[1:]) if typist is None else typist, password or PASSWORDS[name], self.rng
        )
        claim = {"claimed": name, "keys": keys, "credential": "first"} | more
        return self.service.must(who, "POST /sessions/2/claims", **claim)

    def enrol(self, name, **more):
        return {self.send(name, consent=True, **more)["decision"] for _ in range(8)}

    def confirm(self, claim, who="web"):
        return self.service.ask(who, f"POST /sessions/2/claims/{claim['id']}/confirmation")

    def names(self):
        return self.service.must("chief", "GET /sessions/2/people")["names"]

    def entry(self, name):
        return self.service.log(f"select id from directory where name = '{name}'")[0][0]


@pytest.fixture
def web(service):
    service.must("chief", "POST /sessions", name="web", raw="password", enrol_after=8, budget=0)
    made = Web(service)
    assert made.enrol("p0") == {"enrolling"}
    return made


def test_each_enrols_on_a_password_of_their_own_length_and_it_outlasts_a_restart(web, service):
    assert web.enrol("p1") == web.enrol("p2") == {"enrolling"}
    service.close()
    with closing(Service(service.path, tokens=service.tokens)) as web.service:
        for name in PASSWORDS:
            assert [web.send(name, typist)["decision"] for typist in (None, 9)] == [
                "accept",
                "reject",
            ]


def test_without_consent_nothing_is_kept_and_only_a_login_passes_it_on(web, service):
    assert {web.send("p1", context={"ip": "sim-ip"})["decision"] for _ in range(9)} == {
        "not_enrolled"
    }
    assert service.log(
        "select count(features), count(context) from payloads "
        "where event_id > (select max(id) from events where kind = 'enrol')"
    ) == [(0, 0)]
    claim = {"claimed": "p1", "keys": hidden(1, "quince", web.rng), "consent": True}
    assert service.ask("door", "POST /sessions/2/claims", **claim).status_code == 403
    assert service.log("select name from people where consented_at not null") == [("p0",)]


def test_a_new_credential_enrols_anew_but_gets_round_no_suspension(web, service):
    new = {"password": "other words", "credential": "second"}
    assert web.send("p0", **new)["decision"] == "not_enrolled"
    assert web.enrol("p0", **new) == {"enrolling"}
    assert [web.send("p0", **each)["decision"] for each in (new, {})] == ["accept", "not_enrolled"]
    service.must("chief", "PATCH /sessions/2/people", name="p0", suspended=True)
    third = web.send("p0", password="other words", credential="third", consent=True)
    assert (third["decision"], web.confirm(third).status_code) == ("reject", 409)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda keys: [], "pasted"),
        (lambda keys: [{"key": "Paste", "down": 1}], "pasted"),
        (lambda keys: [*keys, {"key": "Backspace", "down": 9e4}], "corrected"),
        (lambda keys: [key | {"key": "Unidentified"} for key in keys], "phone"),
        (lambda keys: [*keys[:-1], keys[-1] | {"up": None}], "release"),
        (lambda keys: keys[:-1], "another number"),
    ],
)
def test_unusable_keys_have_a_decision_of_their_own(web, change, cause):
    claim = web.send("p0", keys=change(hidden(0, PASSWORDS["p0"], web.rng)))
    assert (claim["decision"], claim["final"], cause in claim["reason"]) == (
        "unusable",
        "unusable",
        True,
    )
    assert web.confirm(claim).is_success


def test_a_passwords_text_and_other_numbers_are_refused(web, service):
    for sent in ({"keys": typed(0, "zebrafolk", web.rng)}, {"values": [-1.0] * 63}):
        reply = service.ask("web", "POST /sessions/2/claims", claimed="p0", **sent)
        assert (reply.status_code, "zebra" in reply.text) == (422, False)


def test_confirmations_end_a_hold_and_teach_a_new_rhythm(web):
    refused = [web.send("p0", 9) for _ in range(3)]
    assert web.send("p0")["decision"] == "reject"
    assert web.confirm(refused[-1], "shop").status_code == 404
    assert [web.confirm(refused[-1]).json()["final"] for _ in range(2)] == ["accept"] * 2
    assert web.send("p0")["decision"] == "accept"
    said = []
    for _ in range(16):
        said.append((claim := web.send("p0", 9))["decision"])
        web.confirm(claim)
    assert said[-4:] == ["accept"] * 4


def test_a_pass_lets_in_once_and_teaches_nothing(web, service):
    for _ in range(3):
        web.send("p0", 9)
    service.must("day", f"POST /people/{web.entry('p0')}/pass", minutes=5)
    assert [web.send("p0", 9)["final"] for _ in range(2)] == ["accept", "reject"]


def test_a_door_is_not_told_who_is_enrolled_unless_its_session_allows_it(service):
    service.must("chief", "POST /sessions", name="plain", features=FEATURES)
    assert service.claim(session=2)["decision"] == "reject"
    service.must("chief", "PATCH /sessions/2", controls={"tells_enrolled": True})
    assert service.claim(session=2)["decision"] == "not_enrolled"


def test_a_token_can_be_limited_to_sessions(web, service, rlgui):
    token = rlgui(
        "token", "add", "own", "--role", "admin", "--session", 2, "--workspace", service.path
    )[1].strip()
    assert [each["id"] for each in service.must(token, "GET /sessions")] == [2]
    assert web.send("p0", who=token)["decision"] == "accept"
    for route, body in (
        ("POST /sessions/1/claims", service.sample()),
        ("POST /erasures", {"name": "sim-0", "session": 2}),
        ("POST /consoles/find-people", {"session": 2}),
    ):
        assert service.ask(token, route, **body).status_code == 403


def test_shadow_mode_lets_everyone_in_and_reports_what_would_have_happened(web, service, rlgui):
    web.enrol("p1")
    assert rlgui("sessions", "shadow", 2, "--on", "--workspace", service.path)[0] == 0
    claims = [web.send("p0", typist) for typist in (0, 0, 9, 0)]
    assert {(claim["decision"], claim["final"]) for claim in claims} == {("accept", "accept")}
    assert web.send("p2")["final"] == "accept"
    report = service.must("day", "GET /sessions/2/shadow-report")
    assert report["refused"] == pytest.approx(
        {"count": 1, "of": 4, "low": 0.0456, "high": 0.6994}, abs=1e-4
    )
    assert (list(report["people"]), report["others_passed"]["of"]) == (["p0"], 1)
    assert (
        "1 of 4, 25.0% (4.6% to 69.9%)"
        in rlgui("sessions", "shadow", 2, "--workspace", service.path)[1]
    )
    rlgui("sessions", "shadow", 2, "--off", "--workspace", service.path)
    assert web.send("p0", 9)["final"] == "reject"
    assert service.must("web", f"GET /sessions/2/claims/{claims[2]['id']}")["final"] == "accept"


def test_the_log_keeps_what_a_door_was_told_each_time(service, rlgui, tmp_path):
    service.answer("day", claim := service.claim(), "no")
    for _ in range(2):
        service.must("door", f"GET /sessions/1/claims/{claim['id']}")
    rlgui("export", "--out", "log.csv", "--workspace", service.path)
    [row] = read_rows(tmp_path / "log.csv")
    assert [each.split()[0] for each in row["told"].split("; ")] == ["accept", "reject"]


def test_one_record_spans_a_door_and_a_login_and_a_withdrawal_takes_the_logins_part(web, service):
    web.enrol("sim-1", typist=1, password="quince")
    assert service.log("select count(*) from directory where name = 'sim-1'") == [(1,)]
    for name in ("sim-1", "p0"):
        service.must("web", "POST /sessions/2/withdrawals", name=name)
    assert (web.names(), service.claim(person=1)["decision"]) == ([], "accept")
    assert service.log("select name from directory where name like 'p%'") == []
    assert service.ask("web", "POST /sessions/1/withdrawals", name="sim-1").status_code == 404


def test_someone_who_stays_away_expires(web, service, monkeypatch):
    web.enrol("sim-away", typist=3, password="quince")
    service.log("update events set at = '2020-01-01T00:00:00.000+00:00'")
    web.send("p0")
    assert service.must("chief", "PUT /retention", people_days=90)["people_days"] == 90
    assert (web.names(), b"sim-away" in held_in(service.path)) == (["p0"], False)


def test_a_merged_person_keeps_their_consent_and_does_not_expire(web, service):
    web.enrol("p0 again", typist=0, password=PASSWORDS["p0"])
    service.must(
        "chief", "POST /consoles/merge-people", person=web.entry("p0"), other=web.entry("p0 again")
    )
    service.must("chief", "PUT /retention", people_days=90)
    assert web.names() == ["p0"]
    service.must("web", "POST /sessions/2/withdrawals", name="p0 again")
    assert web.names() == []


def test_a_suspension_outlasts_a_withdrawal_and_the_retention_period(web, service):
    service.must("chief", "PATCH /sessions/2/people", name="p0", suspended=True)
    service.must("web", "POST /sessions/2/withdrawals", name="p0")
    service.log("update directory set changed_at = '2020-01-01T00:00:00.000+00:00'")
    service.must("chief", "PUT /retention", days=30)
    claim = web.send("p0", consent=True)
    assert (claim["decision"], web.confirm(claim).status_code) == ("not_enrolled", 409)


def test_a_late_yes_on_an_old_password_leaves_the_new_one_alone(web):
    old, new = web.send("p0"), {"password": "other words", "credential": "second"}
    web.enrol("p0", **new)
    assert web.confirm(old).is_success
    assert web.send("p0", **new)["decision"] == "accept"


def test_a_bad_entry_is_named_and_left_out(service):
    rng = np.random.default_rng(0)
    service.must("chief", "POST /sessions", name="phrase", phrase="quiet harbour")
    entries = [typed(0, "quiet harbour" if at != 3 else "quite", rng) for at in range(16)]
    reply = service.must("chief", "POST /sessions/2/people", keys={"p0": entries})
    assert (reply["names"], "Entry 4 of 'p0'" in reply["warnings"][0]) == (["p0"], True)
    assert (
        "Entry 4 of 'p1'"
        in service.ask("chief", "POST /sessions/2/people", keys={"p1": entries[:5]}).text
    )


@pytest.mark.parametrize("remote", [False, True])
def test_the_python_api_does_what_a_login_does(service, remote):
    rng, where = (
        np.random.default_rng(0),
        {"url": service.url, "token": service.tokens["chief"]} if remote else {},
    )
    with Verifier(raw="password", name="web", enrol_after=8, **where) as login:
        login.enrol(keys={"p1": [hidden(1, "quince", rng) for _ in range(15)]})
        for _ in range(8):
            login.score("p0", keys=hidden(0, "zebrafolk", rng), consent=True, credential="first")
        refused = login.score("p0", keys=hidden(9, "zebrafolk", rng))
        login.confirm(refused)
        assert (refused.accepted, login.wait(refused, 0)) == (False, True)
        assert "pasted" in login.score("p0", keys=[]).note
        for wrong in ({"keys": [{"key": "•"}]}, {"keys": [], "photo": b"no picture"}):
            with pytest.raises(RlguiError):
                login.score("p0", **wrong)
        login.withdraw("p0")
        assert login.people == ["p1"]
