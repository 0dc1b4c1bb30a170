"""Durable claims a second from several doors, beside a route that does nothing."""

import http.client
import json
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from time import perf_counter, sleep

import numpy as np

from rlgui.api import Verifier
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols
from rlgui.benchmark.verify.run import split_of
from rlgui.client.workspace import WorkspaceClient
from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress
from rlgui.protocol.access import LOOPBACK, TokenRole
from rlgui.protocol.dqn import Device
from rlgui.protocol.requests.monitoring import AddTarget
from rlgui.server.tokens import Tokens

_DOORS, _CLAIMS = 8, 6000


def measure(trial: Trial) -> Job[None]:
    yield Progress("Serving")
    split, folder = split_of(trial, protocols.drift), trial.scratch.path / f"service-{trial.seed}"
    features = list(map(str, range(split.values.shape[1])))
    with Verifier(features, folder, device=trial.device.type) as verifier:
        verifier.enrol({str(person): own for person, own in split.enrolment.items()})
    tokens = [Tokens(folder).add(f"door {at}", TokenRole.DOOR) for at in range(_DOORS)]
    claims = zip(split.claimed[:_CLAIMS].tolist(), split.values.tolist(), strict=False)
    bodies: list[str | None] = [
        json.dumps({"key": str(key), "claimed": str(person), "values": values})
        for key, (person, values) in enumerate(claims)
    ]
    with _receiving(folder), served(folder, trial.device.type) as (_pid, port):
        send_as_doors(port, tokens, "/v1/sessions/1/claims", bodies[:_DOORS])
        empty, _ = send_as_doors(port, tokens, "/v1/health", [None] * len(bodies))
        rate, seconds = send_as_doors(port, tokens, "/v1/sessions/1/claims", bodies[_DOORS:])
    median, high = 1e3 * np.percentile(seconds, [50, 99])
    figures = {"Claims a second": rate, "The empty route": empty, "Ratio": rate / empty}
    trial.results.add(
        "The service", f"{_DOORS} doors", figures | {"Median, ms": median, "p99, ms": high}
    )


@contextmanager
def served(workspace: Path, device: str) -> Iterator[tuple[int, int]]:
    """Runs `rlgui serve`, and gives its process's number and its port."""
    serve = "serve", "--workspace", str(workspace), "--port", "0", "--device", device
    with subprocess.Popen(
        [sys.executable, "-m", "rlgui", *serve], stdout=subprocess.PIPE
    ) as service:
        try:
            assert service.stdout
            yield service.pid, int(service.stdout.readline().rpartition(b":")[2])
        finally:
            service.terminate()


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response_only(204)
        self.end_headers()


@contextmanager
def _receiving(workspace: Path) -> Iterator[None]:
    """Has a webhook on this machine told of every prompt and alert."""
    with ThreadingHTTPServer((LOOPBACK, 0), _Receiver) as server:
        with closing(WorkspaceClient(workspace, Device.CPU)) as engine:
            engine.call(AddTarget("benchmark", f"http://{LOOPBACK}:{server.server_port}/"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def send_as_doors(
    port: int, tokens: list[str], path: str, bodies: Sequence[str | None], pause: float = 0
) -> tuple[float, list[float]]:
    """Returns the requests a second, and the seconds that each took."""

    def door(number: int) -> list[float]:
        headers = {"Authorization": f"Bearer {tokens[number]}", "Content-Type": "application/json"}
        seconds = []
        with closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
            for body in bodies[number :: len(tokens)]:
                sleep(pause)
                began = perf_counter()
                connection.request("POST" if body else "GET", path, body and body.encode(), headers)
                reply = connection.getresponse()
                if b'"cause"' in (content := reply.read()):
                    raise RlguiError(f"The service refused a claim: {content.decode()}")
                seconds.append(perf_counter() - began)
        return seconds

    began = perf_counter()
    with ThreadPoolExecutor(len(tokens)) as doors:
        taken = [each for seconds in doors.map(door, range(len(tokens))) for each in seconds]
    return len(taken) / (perf_counter() - began), taken
