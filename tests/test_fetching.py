"""`chavf data list` and `fetch`, against a server on the loopback interface."""

import hashlib
import io
import re
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from chavf_lib import __version__
from chavf_lib.corpora import load_corpus, manifest
from chavf_lib.report import runner


def zipped(*names):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, name * 100)
    return content.getvalue()


S1, S2 = zipped("s1/bbaf2n.mpg", "__MACOSX/s1/._bbaf2n.mpg"), zipped("swwzzs.mpg")


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Makes a local server the home of GRID, and gives the list of what is asked of it.

    The manifest and the length that the server states go by `archives`; `sent` is what it sends instead.
    It first answers with each of the `refusals`, and like Zenodo it refuses an agent that it does not know.
    """
    whole, sending, asked, refusing = {}, {}, [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(speaker := self.path[1:].removesuffix(".zip"))
            if refusing or self.headers["User-Agent"] != f"chavf/{__version__}":
                self.send_response(refusing.pop(0) if refusing else 403)
                self.send_header("Retry-After", "7")
                return self.end_headers()
            self.send_response(404 if sending[speaker] is None else 200)
            self.send_header("Content-Length", str(len(whole[speaker])))
            self.end_headers()
            self.wfile.write(sending[speaker] or b"")

        def log_message(self, *_):
            pass

    def start(archives, refusals=(), **sent):
        refusing.extend(refusals)
        whole.update(archives)
        sending.update(archives, **sent)
        sums = {name: f"md5:{hashlib.md5(content).hexdigest()}" for name, content in archives.items()}
        entry = replace(manifest()["grid"], download=f"http://127.0.0.1:{server.server_port}", archives=sums)
        monkeypatch.setitem(manifest(), "grid", entry)
        return asked

    monkeypatch.setenv("CHAVF_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield start
        server.shutdown()


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_fetch_unpacks_the_first_speaker_and_then_only_what_is_missing(chavf, serve, tmp_path):
    asked = serve({"s1": S1, "s2": S2})
    status, out, err = chavf("data fetch grid")
    assert (status, out) == (0, f"{tmp_path / 'data/grid'}\n") and "CC BY 4.0" in err[0]
    assert tree(tmp_path) == ["data", "data/grid", "data/grid/s1", "data/grid/s1/bbaf2n.mpg"]
    (tmp_path / "data/grid/s1/bbaf2n.mpg").write_text("edited")
    assert chavf("data fetch grid --speakers all")[0] == 0 and asked == ["s1", "s2"]
    assert load_corpus("grid").speakers == ["s1", "s2"]
    assert (tmp_path / "data/grid/s1/bbaf2n.mpg").read_text() == "edited"


@pytest.mark.parametrize(
    ("archive", "sent", "message"),
    [
        (S1, S1[:500], "could not be downloaded"),
        (S1, None, "404"),
        (S1, S1.replace(b"mpg", b"exe"), "checksum"),
        (b"<html>", b"<html>", "cannot be unpacked"),
        (*[zipped("s1/bbaf2n.mpg", "../../outside")] * 2, "would lie outside"),
    ],
    ids=["broken off", "not found", "changed", "no archive", "leading outside"],
)
def test_a_bad_download_leaves_nothing(archive, sent, message, chavf, serve, tmp_path):
    serve({"s1": archive}, s1=sent)
    status, out, [_, said] = chavf("data fetch grid")
    assert (status, out, tree(tmp_path)) == (1, "", []) and "s1.zip" in said and message in said


@pytest.mark.parametrize(
    ("refusals", "tries", "status"), [([429, 503], 3, 0), ([429] * 9, 6, 1), ([403], 1, 1)]
)
def test_a_busy_host_is_asked_again_when_it_says(refusals, tries, status, chavf, serve, monkeypatch):
    asked, waits = serve({"s1": S1}, refusals), []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=waits.append))
    found, _, err = chavf("data fetch grid")
    assert (found, len(asked), waits) == (status, tries, [7] * (tries - 1))
    assert (f"({refusals[0]} " if status else "verified") in err[-1]


def test_reproduce_fetches_only_grid_into_its_empty_default_folder(chavf, serve, monkeypatch, tmp_path):
    def reproduce(_, parameters, __):
        return load_corpus(parameters["corpus"], parameters["root"]).speakers

    asked = serve({"s1": S1, "s2": S2})
    monkeypatch.setattr(runner, "reproduce", reproduce)
    for line in ["reproduce --corpus grid --root .", "reproduce --corpus miracl", "data check grid"]:
        status, _, [said] = chavf(line)
        assert (status, asked) == (1, []) and "holds no usable" in said
    assert chavf("reproduce --corpus grid")[:2] == (0, "['s1']\n")
    (tmp_path / "data/grid/s1").rename(tmp_path / "data/grid/s7")
    assert chavf("reproduce --corpus grid") == (0, "['s7']\n", []) and asked == ["s1"]


def test_a_gated_corpus_gets_steps_and_no_folder(chavf, tmp_path):
    status, out, _ = chavf("data fetch austalk --root here")
    assert status == 0 and manifest()["austalk"].how_to_get in out and tree(tmp_path) == []


def test_list_gives_the_facts_and_what_is_on_disk(chavf, monkeypatch, tmp_path):
    monkeypatch.setenv("CHAVF_DATA", str(tmp_path))
    (tmp_path / "miracl").mkdir()
    (tmp_path / "miracl/calib.txt").touch()
    blocks = [" ".join(block.split()) for block in chavf("data list")[1].strip().split("\n\n")]
    for block, entry in zip(blocks, manifest().values(), strict=True):
        assert all(
            fact in block for fact in (entry.source, entry.licence, entry.citation, entry.size, entry.tests)
        )
        assert ("on disk in " in block) == (entry.name == "miracl")
        assert bool(entry.download) == bool(entry.archives)
        assert all(re.fullmatch(r"md5:\w{32}|sha256:\w{64}", value) for value in entry.archives.values())
