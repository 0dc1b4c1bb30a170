"""Live cameras. A process of its own, the watcher, cuts their pictures into tracklets.

It leaves those in a spool on disk, from which the engine adds them to a case as it adds a file's.
"""
