"""Tokens, roles, limits, TLS and the schema."""

import re
from contextlib import closing

import httpx
import pytest
import schemathesis
import trustme
from hypothesis import given, settings
from privacy import held_in
from schemathesis import checks
from service import FEATURES, Service

from rlgui.api import RlguiError, Verifier
from rlgui.engine.handlers import handlers_of
from rlgui.protocol import wire
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.sessions import CameraRecord, CameraSource, without_paths
from rlgui.protocol.wire import CONSOLE_HEADER
from rlgui.server.host import Host
from rlgui.server.listener import Tls

FOR_DOORS = {"FindSessions", "SendClaim", "GetClaim"}
FOR_LOGINS = {*FOR_DOORS, "ConfirmClaim", "WithdrawConsent"}
FOR_OPERATORS = {
    *("FindSessions", "GetClaim", "GetPeople", "PutAnswer", "UndoAnswer", "GetPrompts"),
    *("NextPrompt", "Join", "ReadEvents", "Leave", "WatchSession", "Cancel", "ListSessions"),
    *("ShowTrends", "ListRankings", "ListEpisodes", "ShowEpisode", "ShowScene"),
    *("ShowClaim", "InspectClaim", "ShowScores", "ListSamples", "InspectTree", "ShowTradeOff"),
    *("ListOperators", "ListQueries", "ShowMatch", "AnswerMatch", "UndoMatch", "MoreFrames"),
    *("FindPeople", "ListGalleries", "ShowPerson", "Suspend", "ClearHold", "ListAlerts"),
    *("ShowAlert", "NoteAlert", "HandOver", "ReportShift", "CompareSessions"),
    *("ShowCase", "ShowIdentity", "ShowPictures", "ShowVideo", "SearchCase", "UndoEdit"),
    *("DescribeIdentity", "MergeIdentities", "SplitIdentity", "DismissIdentity"),
    *("ShowTimeline", "ShowFrame", "ConfirmSightings", "ChooseCover", "ShowSecondLook"),
    "GiveSecondLook",
    *("GivePass", "ReportShadow", "ListPrompts", "GetMetrics", "ListCameras", "ListCameraAlerts"),
}


def test_every_route_with_every_role(service):
    schema = service.must("door", "GET /openapi.json")
    routes = {
        about["operationId"]: f"{method} {re.sub('{.*?}', '1', path.removeprefix('/v1'))}"
        for path, methods in schema["paths"].items()
        for method, about in methods.items()
        if path != "/v1/health"
    }
    assert routes.keys() > FOR_OPERATORS | FOR_DOORS
    statuses = {
        who: {name: service.ask(who, route).status_code for name, route in routes.items()}
        for who in (None, "wrong", "door", "web", "day", "chief")
    }
    assert {*statuses[None].values(), *statuses["wrong"].values()} == {401}
    for who, allowed in (
        ("door", FOR_DOORS),
        ("web", FOR_LOGINS),
        ("day", FOR_OPERATORS),
        ("chief", set(routes)),
    ):
        assert {name for name, status in statuses[who].items() if status != 403} == allowed
        assert max(statuses[who].values()) < 500
    assert service.must(None, "GET /health") == {"status": "ready"}
    assert service.ask(None, "GET /openapi.json").status_code == 401


def test_no_token_can_name_a_file(service, tmp_path):
    assert '"format":"path"' not in service.ask("chief", "GET /openapi.json").text
    body = {"path": str(tmp_path / "out.zip")}
    assert service.ask("chief", "POST /consoles/back-up", **body).status_code == 404
    own = re.search(r'"url": "(.*?)", "token": "(.*?)"', (service.path / "engine.json").read_text())
    assert service.ask(own[2], "GET /sessions").status_code == 401
    headers = {"Authorization": f"Bearer {service.tokens['chief']}"}
    assert httpx.get(f"{own[1]}/v1/sessions", headers=headers, trust_env=False).status_code == 401
    assert (service.path / "engine.json").stat().st_mode & 0o077 == 0


def test_tokens_are_added_and_revoked_while_it_runs_and_only_hashes_are_kept(service, rlgui):
    where = "--workspace", service.path
    code, token = rlgui("token", "add", "side door", "--role", "door", *where)
    assert (code, service.claim(token.strip())["decision"]) == (0, "accept")
    assert token.strip().encode() not in held_in(service.path)
    assert "door      side door\n" in rlgui("token", "list", *where)[1]
    for name in ("side  door", "simulated", " "):
        assert rlgui("token", "add", name, "--role", "admin", *where)[0] == 1
    assert [rlgui("token", "revoke", "side door", *where)[0] for _ in range(2)] == [0, 1]
    assert service.ask(token.strip(), "GET /sessions").status_code == 401


def test_size_and_rate_are_limited_for_each_token(service, monkeypatch):
    monkeypatch.setattr("rlgui.server.guard.MOST_BYTES", 1000)
    large = service.sample(context={"note": "x" * 1000})
    assert service.ask("door", "POST /sessions/1/claims", **large).status_code == 413
    monkeypatch.setattr("rlgui.server.guard.REQUESTS_A_SECOND", 0)
    monkeypatch.setattr("rlgui.server.guard.BURST", 2)
    statuses = [
        service.ask(who, "GET /sessions").status_code for who in ("gate", "gate", "gate", "day")
    ]
    assert statuses == [200, 200, 429, 200]


def test_it_answers_503_while_it_starts(tmp_path):
    with closing(Host(tmp_path)) as host:
        reply = httpx.get(f"{host.serve('127.0.0.1', 0)}/v1/health", trust_env=False, timeout=60)
    assert (reply.status_code, reply.json()) == (503, {"cause": "The engine is starting."})


def test_tls_is_needed_off_the_loopback_address_and_is_checked(rlgui, tmp_path):
    assert rlgui("serve", "--host", "0.0.0.0")[0] == 2
    assert "not a PEM certificate" in rlgui("serve", "--certificate", "c", "--key", "k")[1]
    with pytest.raises(RlguiError, match="unencrypted"):
        Verifier(FEATURES, url="http://doors.invalid", token="t")
    authority, files = trustme.CA(), Tls(tmp_path / "certificate.pem", tmp_path / "key.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(files.certificate)
    issued.private_key_pem.write_to_path(files.key)
    authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")
    with closing(Service(tmp_path / "w", files)) as service:
        address = {"url": service.url, "token": service.tokens["chief"]}
        with Verifier(FEATURES, **address, certificate=trusted) as verifier:
            assert (service.url[:6], verifier.people) == ("https:", [])
        with pytest.raises(RlguiError, match="CERTIFICATE_VERIFY_FAILED"):
            Verifier(FEATURES, **address)


def test_generated_requests_get_what_the_schema_promises_and_never_a_fault(service, caplog):
    claim, headers = service.claim(), {"Authorization": f"Bearer {service.tokens['chief']}"}
    schema = schemathesis.openapi.from_dict(service.must("chief", "GET /openapi.json"))
    wanted = [
        checks.not_a_server_error,
        checks.status_code_conformance,
        checks.response_schema_conformance,
    ]
    tried = set()

    def fuzz(operation, real):
        @settings(max_examples=8)
        @given(operation.as_strategy())
        def call(case):
            case.path_parameters = {name: real[name] for name in case.path_parameters or ()}
            if isinstance(case.body, dict) and "session" in case.body and "delete" not in case.path:
                case.body["session"] = 1
            if case.query:
                case.query["wait"] = 0
            case.call_and_validate(base_url=service.url, headers=headers, checks=wanted)
            tried.add(operation.label)

        call()

    for operation in (each.ok() for each in schema.get_all_operations()):
        console = service.must("chief", "POST /consoles", command=False)["console"]
        service.must("chief", "POST /consoles/watch-session", console=console, session=1)
        # Or nearly all would end at an unknown session.
        real, headers[CONSOLE_HEADER] = {"session": 1, "person": 1, "claim": claim["id"]}, console
        fuzz(operation, real)
        service.ask("chief", "POST /consoles/leave", console)
    assert (len(tried) > 40, "The worker failed" in caplog.text) == (True, False)


def test_a_remote_console_can_tell_a_site_and_gets_no_paths():
    source = CameraSource(("/models/mine", "id"), model="/m/x", watched=("/cams",), site=True)
    told = without_paths(CameraRecord(1, "Cameras", "", "1", False, ReidSettings(), source)).source
    assert (told.site, "/" in str(told)) == (True, False)


def test_every_request_has_its_handler():
    for kind in wire.all_requests():
        assert kind in handlers_of(kind.__module__.rpartition(".")[2])
