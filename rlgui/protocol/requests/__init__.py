"""Everything that can be asked of the engine, by topic.

A module's requests are handled in the module of the same name in `rlgui.engine.handlers`. The
docstring of a request is its route's description in the OpenAPI schema.
"""
