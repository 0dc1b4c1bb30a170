"""The engine that a console starts. It ends when the console's end of a socket closes."""

import json
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from rlgui.errors import RlguiError, WorkspaceInUse
from rlgui.protocol.access import LOOPBACK
from rlgui.protocol.dqn import Device
from rlgui.server.host import Host


def run(workspace: Path, device: Device, port: int) -> None:
    # Ctrl+C reaches the console too, which then ends this in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    host, problem = Host(workspace), None
    with suppress(ConnectionError), socket.create_connection((LOOPBACK, port)) as console:
        try:
            try:
                host.start(device)
            except WorkspaceInUse:
                pass  # by an engine that the console can join
            except RlguiError as error:
                problem = str(error)
            console.sendall(json.dumps(problem).encode() + b"\n")
            if host.worker:
                console.recv(1)
        finally:
            host.close()


if __name__ == "__main__":
    run(Path(sys.argv[1]), Device(sys.argv[2]), int(sys.argv[3]))
