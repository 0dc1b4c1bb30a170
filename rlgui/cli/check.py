"""`rlgui check`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli import options
from rlgui.cli.terminal import run_with_progress, warn
from rlgui.errors import RlguiError
from rlgui.names import listed
from rlgui.protocol.file_options import ColumnRole
from rlgui.protocol.sources import SourceSpec


def check(
    first: Annotated[Path, typer.Argument(metavar="ENROL|TABLE")],
    stream: Annotated[Path | None, typer.Argument(metavar="[STREAM]")] = None,
    identify: options.IdentifyOption = False,
    person: options.PersonOption = None,
    claim: options.ClaimOption = None,
    time: options.TimeOption = None,
    feature: options.FeatureOption = None,
    context: options.ContextOption = None,
    ignore: options.IgnoreOption = None,
    column: options.ColumnOption = None,
) -> None:
    """Show each column's role and any problems, without starting a session."""
    from rlgui.inputs.samples.preview import preview

    roles = options.chosen_roles(column, person, claim, time, feature, context, ignore)
    found = run_with_progress(preview(SourceSpec.of(first, stream, roles, identify=identify)))
    for role in ColumnRole:
        if names := [each.name for each in found.columns if each.role == role]:
            typer.echo(f"{role}: {listed(names, 40)}")
    warn(*found.warnings)
    if found.error:
        raise RlguiError(found.error)
    typer.echo(found.summary)
