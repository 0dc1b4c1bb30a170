"""Raw keys and readings as claims and enrolments. All of it is simulated."""

import numpy as np
import pytest
from typists import prose, typed

from rlgui.cli.engine import engine_of
from rlgui.protocol.requests.consoles import Join
from rlgui.protocol.requests.sessions import StartSession
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings

PHRASE = "quiet harbour"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def open_with(service, opening, **people):
    session = service.must("chief", "POST /sessions", name="raw", **opening)["id"]
    service.must("chief", f"POST /sessions/{session}/people", **people)
    return session


def decide(service, session, **raw):
    return service.must("door", f"POST /sessions/{session}/claims", claimed="p0", **raw)["decision"]


def test_any_text_is_verified_and_its_order_is_kept_nowhere(service, rng):
    secret = "my vault code is xylophone quagmire "
    keys = {f"p{at}": [typed(at, secret + prose(500, rng), rng)] for at in range(6)}
    session = open_with(service, {"raw": "text"}, keys=keys)
    said = [decide(service, session, keys=typed(at, prose(70, rng) + secret, rng)) for at in (0, 9)]
    assert said == ["accept", "reject"]
    short = service.ask(
        "door", f"POST /sessions/{session}/claims", claimed="p0", keys=typed(0, secret, rng)
    )
    assert (short.is_client_error, "50 released keys" in short.text) == (True, True)
    kept = service.ask("chief", f"POST /sessions/{session}/export", format="csv").content
    kept += b"".join(path.read_bytes() for path in service.path.rglob("*") if path.is_file())
    letters = bytes(byte for byte in kept.replace(b"key", b"") if chr(byte).isalpha())
    assert b"textholdp" in letters
    assert not [word for word in (b"vault", b"xyloph", b"quagm", b"zebra") if word in letters]


def walk(person, seconds, rng):
    habit, times = np.random.default_rng(person), np.arange(0, seconds, 0.01)
    phase = 2 * np.pi * habit.uniform(0.8, 1.1) * (times + rng.random())
    waves = np.sin(phase[:, None] * np.arange(1, 6) + habit.uniform(0, 6, 5))
    moving = waves @ habit.normal(0, 1.5, (5, 3)) + rng.normal(0, 0.6, (len(times), 3))
    return np.c_[times, moving + np.array([0, 0, 9.81])].round(3).tolist()


def test_raw_readings_are_verified(service, rng):
    motion = {f"p{at}": [walk(at, 35, rng)] for at in range(5)}
    session = open_with(service, {"raw": "gait"}, motion=motion)
    assert [decide(service, session, motion=walk(at, 6, rng)) for at in (0, 9)] == [
        "accept",
        "reject",
    ]
    route = f"POST /sessions/{session}/claims"
    for wrong, cause in (
        ({"motion": walk(0, 3, rng)}, "5 s of movement"),
        ({"keys": typed(0, PHRASE, rng)}, "takes `motion`"),
        ({}, "exactly one of"),
    ):
        assert cause in service.ask("door", route, claimed="p0", **wrong).text


def test_a_phrase_that_is_typed_in_the_console_goes_on_with_a_logins_people(service, rng):
    keys = {"p0": [typed(0, PHRASE, rng) for _ in range(15)]}
    session = open_with(service, {"phrase": PHRASE}, keys=keys)
    with engine_of(service.path) as engine:
        console = engine.call(Join()).console
        engine.call(StartSession(SourceSpec("typing", PHRASE), Settings()), console)
    assert service.must("day", f"GET /sessions/{session + 1}/people")["names"] == ["p0"]
