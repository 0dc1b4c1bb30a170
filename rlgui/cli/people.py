"""`rlgui people`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rlgui.cli.options import (
    SESSION,
    ColumnOption,
    EncryptOption,
    OutOption,
    WorkspaceOption,
    existing,
    passphrase,
)
from rlgui.cli.terminal import print_table
from rlgui.errors import NotFound, RlguiError
from rlgui.files import replacing, require_suffix
from rlgui.names import tidy_name
from rlgui.protocol.file_options import column_roles

if TYPE_CHECKING:
    from rlgui.client import Client
    from rlgui.protocol.requests.people import PersonRow

app = typer.Typer(help="List, import, export, suspend and merge the workspace's people.")

_PERSON = "A name, or #N for the number that 'people list' gives."
Person = Annotated[str, typer.Argument(metavar="PERSON", help=_PERSON)]
Session = Annotated[int | None, SESSION(help="This session's people.")]


@app.command("list")
def list_people(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="To search for.")
    ] = None,
    session: Session = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List people with their status and their enrolments."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.people import FindPeople

    with engine_of(existing(workspace)) as engine:
        found = engine.call(FindPeople(session, " ".join(words or ())))
    print_table(
        ("No.", "Name", "Status", "Claims", "Enrolled", "Contact"),
        ((f"#{p.id}", p.name, p.status, p.claims, _enrolments(p), p.contact) for p in found),
    )


@app.command("import")
def import_people(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="FILE|FOLDER",
            help="A table with the columns name, photo, contact, notes and status; a folder of "
            "photos named after people; or an export of people.",
        ),
    ],
    column: ColumnOption = None,
    session: Session = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Add people to the workspace, or update those that it has."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.people import ImportPeople
    from rlgui.store.encryption import is_encrypted

    secret = passphrase(source.is_file() and is_encrypted(source))
    with engine_of(workspace) as engine:
        say_done(
            engine.call(ImportPeople(source.absolute(), session, secret, column_roles(column)))
        )


@app.command("export")
def export_people(
    out: OutOption,
    people: Annotated[
        list[str] | None, typer.Argument(metavar="[PERSON]...", help=f"{_PERSON} [default: all]")
    ] = None,
    encrypt: EncryptOption = False,
    session: Session = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write people, with what was learned about them, to a file whose name ends in .people."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.people import ExportPeople, FindPeople

    secret = passphrase(encrypt, new=True)
    with engine_of(existing(workspace)) as engine:
        chosen = (
            [_one(engine, each, session) for each in people]
            if people
            else engine.call(FindPeople(session))
        )
        if not chosen:
            raise NotFound("There is nobody to export.")
        say_done(
            engine.call(ExportPeople(out.absolute(), tuple(each.id for each in chosen), secret))
        )


@app.command()
def report(person: Person, out: OutOption, workspace: WorkspaceOption = None) -> None:
    """Write all that is held on a person, and who has looked at it, to an .html file."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.people import ReportPerson

    require_suffix(out, ".html")
    with engine_of(existing(workspace)) as engine, replacing(out) as draft:
        draft.write_bytes(engine.call(ReportPerson(_one(engine, person, None).id)))
    typer.echo(f"Wrote {out}")


@app.command("pass")
def give_pass(person: Person, workspace: WorkspaceOption = None) -> None:
    """Let in this person's next claim at a door or a login, if it comes within 15 minutes."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.logins import GivePass

    with engine_of(existing(workspace)) as engine:
        engine.call(GivePass((found := _one(engine, person, None)).id))
    typer.echo(f"'{found.name}' has a one-time pass.")


@app.command()
def suspend(person: Person, session: Session = None, workspace: WorkspaceOption = None) -> None:
    """Reject every claim under this person's name, in every session."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.people import Suspend

    with engine_of(existing(workspace)) as engine:
        found = _called(engine, person, session)[0]
        engine.call(Suspend(found.id))
    typer.echo(f"'{found.name}' is suspended.")


@app.command()
def reinstate(person: Person, session: Session = None, workspace: WorkspaceOption = None) -> None:
    """End a person's suspension, and clear any hold on them."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.people import ClearHold, Reinstate

    with engine_of(existing(workspace)) as engine:
        records = _called(engine, person, session)
        if suspended := [each for each in records if each.suspended]:
            engine.call(Reinstate(suspended[0].id))
        for each in records:
            if each.held:
                engine.call(ClearHold(each.id))
    typer.echo(f"'{records[0].name}' is active.")


@app.command()
def merge(
    person: Person,
    other: Annotated[str, typer.Argument(metavar="OTHER", help="Becomes part of PERSON.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Make one person of two records. It cannot be undone."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.people import MergePeople

    with engine_of(existing(workspace)) as engine:
        kept, gone = _one(engine, person, None), _one(engine, other, None)
        engine.call(MergePeople(kept.id, gone.id))
    typer.echo(f"#{gone.id} '{gone.name}' is now part of #{kept.id} '{kept.name}'.")


def _called(engine: "Client", given: str, session: int | None) -> list["PersonRow"]:
    from rlgui.protocol.requests.people import FindPeople

    everyone = engine.call(FindPeople(session))
    found = [each for each in everyone if f"#{each.id}" == given]
    if not (found := found or [each for each in everyone if each.name == tidy_name(given)]):
        raise NotFound(f"There is nobody called '{given}'. 'rlgui people list' shows who there is.")
    return found


def _one(engine: "Client", given: str, session: int | None) -> "PersonRow":
    if len(found := _called(engine, given, session)) > 1:
        choices = "".join(f"\n  #{each.id}  {_enrolments(each)}" for each in found)
        raise RlguiError(f"Several people are called '{given}'. Give one's number:{choices}")
    return found[0]


def _enrolments(person: "PersonRow") -> str:
    return "; ".join(
        f"{each.gallery.kind} in session {each.gallery.id}"
        + (" (simulated)" if each.gallery.simulated else "")
        for each in person.enrolments
        if each.samples
    )
