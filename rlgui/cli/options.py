"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.dqn.settings import Device
from rlgui.profile import Profile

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
