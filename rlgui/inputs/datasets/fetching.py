"""Fetches a public data set or a model, or takes in a copy of it, and checks what it holds."""

import hashlib
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from rlgui.errors import InputError, RlguiError
from rlgui.files import new_folder, replacing
from rlgui.inputs.tables.text import unreadable
from rlgui.jobs import Job, Progress, in_thread
from rlgui.protocol.datasets import PublicSet
from rlgui.protocol.models import PublishedModel

_LARGEST_MEMBER = 50_000_000
_Members = dict[str, Callable[[], bytes]]


def fetch_set(public: PublicSet, folder: Path, copy: str | None = None) -> Job[None]:
    """`copy` is a file, archive, folder or address to use instead of the publisher's."""
    if folder.is_dir() and any(folder.iterdir()):
        advice = "Delete that folder to fetch it again."
        yield from _check(public, _members(public, folder, ExitStack()), str(folder), None, advice)
        return
    source = copy or public.url
    with new_folder(folder) as draft, ExitStack() as opened:
        if re.match("https?://", source):
            scratch = tempfile.TemporaryDirectory(dir=draft, ignore_cleanup_errors=True)
            path = yield from _download(public.title, source, Path(opened.enter_context(scratch)))
        else:
            path = Path(source)
        members = _members(public, path, opened)
        yield from _check(public, members, source, draft, "Nothing was saved.")


def fetch_model(model: PublishedModel, copy: str | None = None) -> Job[None]:
    """`copy` is a file or an address to use instead of the maker's."""
    source = copy or model.url
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        is_address = re.match("https?://", source)
        path = (
            (yield from _download(model.name, source, Path(scratch)))
            if is_address
            else Path(source)
        )
        try:
            with path.open("rb") as file:
                content = file.read(_LARGEST_MEMBER)
        except OSError as error:
            raise unreadable(source, error) from error
    if hashlib.sha256(content).hexdigest() != model.digest:
        cause = f"is not the {model.name} that its makers published, or is damaged"
        raise InputError(
            source, f"{cause}. Nothing was saved. To use it anyway, give it as --detector"
        )
    model.path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(model.path) as draft:
        draft.write_bytes(content)


def _members(public: PublicSet, path: Path, opened: ExitStack) -> _Members:
    def held() -> Iterator[tuple[str, int, Callable[[], bytes]]]:
        if path.is_dir():
            for file in filter(Path.is_file, path.rglob("*")):
                yield file.as_posix(), file.stat().st_size, file.read_bytes
        elif zipfile.is_zipfile(path):
            archive = opened.enter_context(zipfile.ZipFile(path))
            for member in archive.infolist():
                yield member.filename, member.file_size, partial(archive.read, member)
        else:
            # A browser may have saved a lone file under another name.
            yield public.url, path.stat().st_size, path.read_bytes

    try:
        return {
            wanted[1]: read
            for name, size, read in held()
            if (wanted := re.search(f"(?:^|/)({public.members})$", name)) and size < _LARGEST_MEMBER
        }
    except (OSError, zipfile.BadZipFile) as error:
        raise unreadable(str(path), error) from error


def _check(
    public: PublicSet, members: _Members, source: str, into: Path | None, advice: str
) -> Job[None]:
    if len(members) != public.count:
        found = f"has {len(members):,} of the {public.count:,} files of {public.title}"
        raise InputError(source, f"{found}. {advice}")
    digest = hashlib.sha256()
    for done, name in enumerate(sorted(members)):
        yield Progress(f"Checking {public.title}", done / len(members))
        try:
            content = members[name]()
        # The disk, the archive and its decompressor each have their own errors.
        except Exception as error:
            raise unreadable(source, error) from error
        digest.update(name.encode() + hashlib.sha256(content).digest())
        if into:
            (into / name).parent.mkdir(exist_ok=True)
            (into / name).write_bytes(content)
    if not digest.hexdigest().startswith(public.digest):
        raise InputError(source, f"is not the published {public.title}, or is damaged. {advice}")


class _Meter:
    """It holds the progress bar that pooch drives, and the way to stop it."""

    def __init__(self) -> None:
        self.total = self.received = 0
        self.cancelled = False

    def update(self, size: int) -> None:
        if self.cancelled:
            raise InterruptedError
        self.received += size

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.received = self.total


def _download(title: str, url: str, folder: Path) -> Job[Path]:
    import pooch

    def progress() -> Progress:
        task = f"Downloading {title}"
        return Progress(task, min(meter.received / meter.total, 1) if meter.total else None)

    meter = _Meter()
    pooch.get_logger().setLevel("ERROR")
    downloader = pooch.HTTPDownloader(progressbar=meter, chunk_size=1 << 16, timeout=30)
    retrieve = partial(pooch.retrieve, url, None, "download", folder, downloader=downloader)
    try:
        return Path((yield from in_thread(retrieve, progress)))
    except (OSError, ValueError) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        raise RlguiError(
            f"{title} could not be downloaded ({status or type(error).__name__}). Save "
            f"{url} by other means, and give it as a copy (--from)."
        ) from error
    finally:
        meter.cancelled = True
