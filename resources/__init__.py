"""The icon, style sheet, help and report templates; installed as `rlgui_resources`."""
