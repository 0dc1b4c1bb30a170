"""`python -m rlgui` is the `rlgui` command."""

from rlgui.cli import main

main()
