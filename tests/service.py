"""A service on the loopback address, with simulated people enrolled."""

import sqlite3
from contextlib import closing

import httpx
from helpers import Crowd

from rlgui.protocol.access import TokenRole
from rlgui.protocol.dqn import Device
from rlgui.protocol.wire import CONSOLE_HEADER
from rlgui.server.host import Host
from rlgui.server.tokens import Tokens

FEATURES = [f"f{n}" for n in range(12)]
ROLES = {"door": "door", "gate": "door", "day": "operator", "night": "operator", "chief": "admin"}
ROLES |= {"web": "login", "shop": "login"}


class Service:
    def __init__(self, path, tls=None, tokens=None):
        self.path, self.host, self.crowd = path, Host(path), Crowd(drift=0)
        self.tokens = tokens or {
            name: Tokens(path).add(name, TokenRole(ROLES[name])) for name in ROLES
        }
        self.url = self.host.serve("127.0.0.1", 0, tls)
        self.host.start(Device.CPU, one_core=False)
        self.http = httpx.Client(base_url=f"{self.url}/v1", trust_env=False, timeout=60)

    def ask(self, who, route, console=None, **body):
        method, path = route.split()
        headers = {"Authorization": f"Bearer {self.tokens.get(who, who)}"} if who else {}
        headers |= {CONSOLE_HEADER: console} if console else {}
        return self.http.request(method, path, headers=headers, json=body or None)

    def must(self, who, route, **body):
        reply = self.ask(who, route, **body)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def enrol(self, name="doors", **settings):
        """Every claim is asked about, and doors are told who is enrolled, unless told otherwise."""
        opening = {"name": name, "features": FEATURES, "budget": 1, "tells_enrolled": True}
        opening |= settings
        session = self.must("chief", "POST /sessions", **opening)["id"]
        people = {f"sim-{at}": self.crowd.samples(at, 20).tolist() for at in range(5)}
        self.must("chief", f"POST /sessions/{session}/people", people=people)
        return session

    def sample(self, person=0, **more):
        values = self.crowd.samples(person, 1)[0].tolist()
        return {"claimed": f"sim-{person}", "values": values} | more

    def claim(self, who="door", session=1, **more):
        return self.must(who, f"POST /sessions/{session}/claims", **self.sample(**more))

    def answer(self, who, claim, answer, **more):
        return self.ask(who, f"PUT /sessions/1/claims/{claim['id']}/answer", answer=answer, **more)

    def log(self, query):
        with closing(sqlite3.connect(self.path / "log.sqlite")) as database, database:
            rows, changed = database.execute(query).fetchall(), database.total_changes
        if changed:  # the engine expects no other writer, and must end the read that it is in
            self.must("chief", "GET /sessions")
        return rows

    def close(self):
        self.http.close()
        self.host.close()
