"""What handlers share in working on a case that is open."""

from collections.abc import Callable
from dataclasses import replace

from rlgui.engine.cameras.site_linker import SiteLinker, linker_of
from rlgui.engine.engine import Call
from rlgui.engine.sessions import Sessions
from rlgui.engine.tasks import SITES
from rlgui.inputs.arguments import as_name
from rlgui.jobs import Job, Result
from rlgui.names import tidy_name
from rlgui.store.journal import Journal
from rlgui.store.reid.site_log import the_case


def linked(call: Call, case: int, work: Callable[[SiteLinker], Job[Result]]) -> Job[Result]:
    """Does some work on a case whose identities are up to date."""

    def job() -> Job[Result]:
        linker = linker_of((yield from call.sessions.get(case)))
        was_outdated = linker.outdated
        yield from linker.link()
        if was_outdated:
            linker.ask()
        return (yield from work(linker))

    return call.alone(job(), SITES)


def describe_case(sessions: Sessions, case: int, name: str | None, reference: str | None) -> None:
    """None leaves it as it is."""
    before = record = the_case(sessions.workspace, case)
    if name is not None:
        record = replace(record, title=as_name(name))
    if reference is not None:
        record = replace(record, source=replace(record.source, reference=tidy_name(reference)))
    if record != before:
        Journal(sessions.workspace, case).revise(record)
        sessions.read_again()
