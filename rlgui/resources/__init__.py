"""The icon and the style sheet; installed as `rlgui.resources`."""
