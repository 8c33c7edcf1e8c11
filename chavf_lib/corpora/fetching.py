"""Downloading the corpora that are open to all."""

import logging
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

import pooch
import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import Retry

from chavf_lib import __version__
from chavf_lib.checks import one_of
from chavf_lib.corpora.corpus import files_under
from chavf_lib.corpora.manifest import Entry
from chavf_lib.errors import ChavfError
from chavf_lib.locations import scratch_for

TIMEOUT = 60  # seconds without a byte
# A busy host is asked again after as long as its Retry-After says, or else after 0, 2, 4, 8 and 16 seconds.
RETRY = Retry(
    5, connect=2, status_forcelist=(429, 500, 502, 503, 504), backoff_factor=1, raise_on_status=False
)


def fetch(entry: Entry, folder: Path, speakers: Sequence[str] | None = None) -> Iterator[tuple[Path, bool]]:
    """Download speakers of a corpus, verify their checksums and unpack them.

    A speaker's folder appears only when its archive has been verified and wholly unpacked. One that is
    already there is left as it is.

    Parameters
    ----------
    entry : Entry
        The corpus, from `manifest`.
    folder : Path
        Where each speaker gets a folder.
    speakers : sequence of str, optional
        By default, only the first.

    Yields
    ------
    path : Path
        A speaker's folder.
    new : bool
        Whether it was downloaded just now.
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
        return Path(pooch.retrieve(address, checksum, name, scratch, downloader=_save))
    except OSError as error:  # which all errors of requests are
        cause = error.strerror or " ".join(str(error).split())
        raise ChavfError(f"{address} could not be downloaded, so nothing was kept ({cause})") from error
    except ValueError as error:
        raise ChavfError(f"{address} does not have the manifest's checksum, so nothing was kept") from error


def _save(address: str, path: str, _: object) -> None:
    """Download for pooch, whose own downloader cannot retry."""
    with requests.Session() as session, Path(path).open("wb") as file:
        session.headers["User-Agent"] = f"chavf/{__version__}"  # Zenodo has refused the default one
        for scheme in "http://", "https://":
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        response = session.get(address, stream=True, timeout=TIMEOUT)
        response.raise_for_status()
        size, name = int(response.headers.get("Content-Length", 0)), address.rpartition("/")[2]
        with tqdm(desc=name, total=size, unit="B", unit_scale=True, leave=False) as bar:
            for chunk in response.iter_content(2**16):
                bar.update(file.write(chunk))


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
