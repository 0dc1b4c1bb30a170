"""Options that several commands share."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rlgui.errors import WorkspaceError
from rlgui.files import LOG_NAME, default_workspace
from rlgui.protocol.controls import (
    MOST_DEADLINE,
    MOST_REJECTS,
    MOST_SAMPLES,
    EpisodeRule,
    Lockout,
    Stopping,
)
from rlgui.protocol.dqn import Device
from rlgui.protocol.file_options import ColumnRole, column_roles
from rlgui.protocol.message import MOST_ID
from rlgui.protocol.profile import Profile

SESSION = partial(typer.Option, min=1, max=MOST_ID, metavar="N")
WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="The folder for the log and models. [default: your data folder]"
    ),
]
DeviceOption = Annotated[
    Device | None, typer.Option(help="Where torch computes; auto takes a GPU if there is one.")
]
SeedOption = Annotated[
    int,
    typer.Option(
        min=0, max=2**32 - 1, metavar="N", help="The same seed repeats a CPU run exactly."
    ),
]
BudgetOption = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=1,
        metavar="SHARE",
        help="The largest share of samples or queries to ask about. [default: 0.1]",
    ),
]
ProfileOption = Annotated[
    Profile | None, typer.Option(help="default is for operators; paper is the published method.")
]
OutOption = Annotated[Path, typer.Option(metavar="FILE", help="The file to write or replace.")]
FolderOption = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")]
FollowOption = Annotated[
    bool,
    typer.Option("--follow", help="Wait for more, and after a restart go on where it stopped."),
]
IdentifyOption = Annotated[
    bool, typer.Option("--identify", help="The samples make no claim: say who each one is.")
]
FreshOption = Annotated[bool, typer.Option("--fresh", help="With --follow, start a new session.")]

PeopleOfOption = Annotated[
    int | None, SESSION(help="With a stream alone: use this session's people.")
]
HoldAfterOption = Annotated[
    int | None,
    typer.Option(
        min=0,
        max=MOST_REJECTS,
        metavar="N",
        help="Hold a person after N rejects in a row; 0 is never. [default: 3, for 900 seconds]",
    ),
]
HoldSecondsOption = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=MOST_DEADLINE,
        metavar="S",
        help="For this long. [default with --hold-after: until it is cleared]",
    ),
]

DETECTOR = typer.Option(
    metavar="NAME",
    help="A fetched model, a Hugging Face model or its folder, or a YOLOX .onnx file.",
)
LOOKS = typer.Option(min=1, max=60, metavar="N", help="Frames a second that the detector sees.")
HEIGHT = typer.Option(min=128, max=2160, metavar="PIXELS", help="Raise it where people are small.")
DetectorOption = Annotated[str, DETECTOR]
LooksOption = Annotated[float, LOOKS]
HeightOption = Annotated[int, HEIGHT]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Find the people on this Dask cluster.")
]

ColumnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="ROLE=NAME", help="Gives a column, or its number, a role. Repeat it."),
]
_COLUMN = partial(typer.Option, metavar="COLUMN")
PersonOption = Annotated[list[str] | None, _COLUMN(help="Names who each sample really is.")]
ClaimOption = Annotated[list[str] | None, _COLUMN(help="Names who each sample claims to be.")]
TimeOption = Annotated[list[str] | None, _COLUMN(help="Holds each sample's time.")]
FeatureOption = Annotated[list[str] | None, _COLUMN(help="Is a feature. Repeat it, or use *.")]
ContextOption = Annotated[list[str] | None, _COLUMN(help="Is only shown to the operator.")]
IgnoreOption = Annotated[list[str] | None, _COLUMN(help="Is not used at all.")]
EpisodeOption = Annotated[
    list[str] | None, _COLUMN(help="Rows with one claim and one value here are decided together.")
]
MaxSamplesOption = Annotated[
    int | None,
    typer.Option(
        min=1, max=MOST_SAMPLES, metavar="N", help="The most that an episode takes. [default: 5]"
    ),
]
ContinuousOption = Annotated[
    bool,
    typer.Option(
        "--continuous",
        help="Begin a new episode after each decision, and watch for a change of hands.",
    ),
]
StoppingOption = Annotated[
    Stopping | None, typer.Option(help="What ends an episode. [default: dqn]")
]


def chosen_roles(pairs: list[str] | None, *columns: list[str] | None) -> dict[str, str]:
    """Gathers the roles from `--column`, and from the options above in their order."""
    roles = column_roles(pairs)
    for role, names in zip(ColumnRole, columns, strict=False):
        for name in names or ():
            if roles.setdefault(name, role.value) != role:
                raise typer.BadParameter(f"'{name}' is given as both {roles[name]} and {role}")
    return roles


def chosen_episodes(
    column: list[str] | None, most: int | None, continuous: bool, stopping: Stopping | None
) -> EpisodeRule | None:
    if (most or stopping) and not (column or continuous):
        raise typer.BadParameter("--max-samples and --stopping need --episode or --continuous")
    return EpisodeRule.given(max_samples=most, continuous=continuous or None, stopping=stopping)


def chosen_hold(rejects: int | None, seconds: float | None) -> Lockout | None:
    if rejects is None and seconds is not None:
        raise typer.BadParameter("--hold-seconds needs --hold-after")
    return None if rejects is None else Lockout(rejects, seconds or 0)


def existing(workspace: Path | None) -> Path:
    if not ((path := workspace or default_workspace()) / LOG_NAME).is_file():
        raise WorkspaceError(f"There is no workspace at {path}.")
    return path


EncryptOption = Annotated[
    bool,
    typer.Option(
        "--encrypt", help="With a passphrase, which it asks for or reads from RLGUI_PASSPHRASE."
    ),
]


def passphrase(wanted: bool, new: bool = False) -> str | None:
    """It is never an argument, since other users can read those."""
    if not wanted:
        return None
    given = os.environ.get("RLGUI_PASSPHRASE")
    return given or str(typer.prompt("Passphrase", hide_input=True, confirmation_prompt=new))
