import os
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from chavf_lib.cli import main
from chavf_lib.corpora import load_corpus, manifest
from chavf_lib.corpora.simulator import Take

SLOWEST = ("test_notebooks.py", "test_real_results.py")


def pytest_configure(config):
    """The processes that pytest-xdist starts already fill the cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that neither is left to run alone at the end."""
    items.sort(key=lambda item: item.path.name not in SLOWEST)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHAVF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_real_downloads():
    """A test that does not start a server of its own has no address to download from."""
    with pytest.MonkeyPatch.context() as patch:
        for name, entry in manifest().items():
            patch.setitem(manifest(), name, replace(entry, download=entry.download and "no address"))
        yield


@pytest.fixture
def chavf(capfd, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its status, its output and its lines of warning."""

    def run(line):
        words = shlex.split(line)
        head = 1 + (words[0] in ("data", "cache"))
        sizeless = words[head - 1] in ("transcribe", "list", "fetch", "course", "compare", "info", "clear")
        small = [] if sizeless or words[0] == "split" else ["--profile=smoke", "--jobs=1"]
        status = main([*words[:head], *small, *words[head:]])
        out, err = capfd.readouterr()
        return (
            status,
            out,
            [line for line in err.splitlines() if line.strip() and "%|" not in line],
        )  # no bars

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture(scope="session")
def real_root():
    """Gives the folder of a real corpus, or skips the test."""

    def find(name):
        data = os.environ.get("CHAVF_DATA")
        if not data or not (Path(data) / name).is_dir():
            pytest.skip(f"needs real recordings in $CHAVF_DATA/{name}")
        return Path(data) / name

    return find


@pytest.fixture
def new_cache(tmp_path_factory, monkeypatch):
    """Each call moves the cache to an empty folder, and gives that."""

    def move():
        monkeypatch.setenv("CHAVF_CACHE", str(folder := tmp_path_factory.mktemp("cold")))
        return folder

    return move


@pytest.fixture(scope="session")
def small_corpus():
    """Gives the first few digit strings, or phrases, of a few simulated speakers."""

    def cut(part="digits", speakers=3, items=3):
        corpus = load_corpus("simulated", part=part, simulated_speakers=speakers)
        return replace(corpus, utterances=[u for u in corpus.utterances if int(u.name[-2:]) <= items])

    return cut


@pytest.fixture(scope="session")
def without_sound():
    """Gives the same simulated utterance, with no sound."""

    class Mute(Take):
        def audio(self):
            return None

    return lambda u: replace(u, recording=Mute(u.recording.speaker, u.recording.words))
