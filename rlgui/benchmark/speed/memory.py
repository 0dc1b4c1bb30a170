"""The peak memory of a process of its own."""

import subprocess
import sys
from contextlib import suppress
from tempfile import TemporaryFile
from time import sleep
from typing import NamedTuple

import psutil

from rlgui.errors import RlguiError
from rlgui.jobs import Job, Progress


class Watched(NamedTuple):
    output: bytes
    peak: int  # resident bytes


def watched_python(task: str, *arguments: object) -> Job[Watched]:
    """It is polled, since the peak that a system keeps can be that of the parent process."""
    command, peak = [sys.executable, *map(str, arguments)], 0
    with TemporaryFile() as output:
        with subprocess.Popen(command, stdout=output) as session:
            while session.poll() is None:
                yield Progress(task)
                with suppress(psutil.Error):
                    peak = max(peak, psutil.Process(session.pid).memory_info().rss)
                sleep(0.02)
        if session.returncode:
            raise RlguiError(f"{task}: the process failed.")
        output.seek(0)
        return Watched(output.read(), peak)
