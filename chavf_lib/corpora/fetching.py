"""Downloading the corpora that are open to all."""

import logging
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

import pooch
from tqdm import tqdm

from chavf_lib.checks import one_of
from chavf_lib.corpora.corpus import files_under
from chavf_lib.corpora.manifest import Entry
from chavf_lib.errors import ChavfError
from chavf_lib.locations import scratch_for

TIMEOUT = 60  # seconds without a byte


def fetch(entry: Entry, folder: Path, speakers: Sequence[str] | None = None) -> Iterator[tuple[Path, bool]]:
    """Put speakers into `folder`, by default the first, and give each one's folder and whether it is new.

    A speaker's folder appears only when its archive has been verified and wholly unpacked. One that is
    already there is left as it is.
    """
    if not entry.download:
        raise ChavfError(f"chavf cannot download {entry.title}. {entry.how_to_get}")
    wanted = [one_of(f"a speaker of {entry.name}", name, entry.archives) for name in speakers or []]
    for speaker in wanted or list(entry.archives)[:1]:
        target = folder / speaker
        if new := not any(files_under(target)):
            with scratch_for(target) as scratch:
                archive = _download(f"{entry.download}/{speaker}.zip", entry.archives[speaker], scratch)
                unpacked = _unpack(archive, scratch / "unpacked")
                folder.mkdir(parents=True, exist_ok=True)
                (unpacked / speaker if (unpacked / speaker).is_dir() else unpacked).rename(target)
        yield target, new


def _download(address: str, checksum: str, scratch: Path) -> Path:
    pooch.get_logger().setLevel(logging.WARNING)
    name = address.rpartition("/")[2]
    try:
        with tqdm(desc=name, total=1, unit="B", unit_scale=True, leave=False) as bar:  # pooch sets the total
            downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=TIMEOUT)
            return Path(pooch.retrieve(address, checksum, name, scratch, downloader=downloader))
    except ValueError as error:
        raise ChavfError(f"{address} does not have the manifest's checksum, so nothing was kept") from error
    except OSError as error:
        cause = error.strerror or " ".join(str(error).split())
        raise ChavfError(f"{address} could not be downloaded, so nothing was kept ({cause})") from error


def _unpack(archive: Path, folder: Path) -> Path:
    """`zipfile` makes no links, so only a member's name could lead out of the folder."""
    try:
        with zipfile.ZipFile(archive) as members:
            for name in map(PureWindowsPath, members.namelist()):
                if name.anchor or ".." in name.parts:
                    raise zipfile.BadZipFile(f"{name.as_posix()!r} would lie outside its folder")
            members.extractall(folder)
    except zipfile.BadZipFile as error:
        raise ChavfError(f"{archive.name} cannot be unpacked, so nothing was kept ({error})") from error
    return folder
