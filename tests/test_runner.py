"""The runner, on tiny notebooks."""

import hashlib
import json
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from chavf_lib.errors import ChavfError
from chavf_lib.report.privacy import PathHider
from chavf_lib.report.provenance import revision
from chavf_lib.report.runner import reproduce

refresh = runpy.run_path(Path(__file__).parents[1] / "tools/refresh_notebooks.py")["refresh"]
SMOKE = {"profile": "smoke"}
PARAMETERS = 'corpus = "simulated"\nroot = None\nprofile = "default"\nconfig = None\njobs = None\nout = None'
TABLE = """
from pathlib import Path
Path(out, "tables").mkdir()
for suffix in ("csv", "tex"):
    Path(out, "tables", f"sui_table5.{suffix}").write_text(profile)
about = {"name": "sui_table5", "caption": "Accuracy"}
display({"text/html": "<table><tr><td>71.5</td></tr></table>"}, metadata={"chavf": about}, raw=True)
"""


@pytest.fixture
def lessons(tmp_path):
    (tmp_path / "lessons").mkdir()
    return tmp_path / "lessons"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def write(folder, name, *code, makes=()):
    cells = [
        new_markdown_cell(f"# About {name}"),
        new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}),
    ]
    notebook = new_notebook(
        cells=[*cells, *map(new_code_cell, code)], metadata={"chavf": {"makes": [*makes]}}
    )
    nbformat.write(notebook, folder / f"{name}.ipynb")


def grid(folder, content=b"video"):
    """Enough of a real corpus to be listed."""
    (folder / "s1").mkdir(parents=True, exist_ok=True)
    (folder / "s1/bbaf2n.mpg").write_bytes(content)
    return {"corpus": "grid", "root": folder, **SMOKE}


def run_of(out):
    return json.loads((out / "run.json").read_bytes())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_in_awkward_folders_with_a_broken_kernelspec(tmp_path, lessons, monkeypatch, capsys):
    (tmp_path / "kernels/python3").mkdir(parents=True)
    (tmp_path / "kernels/python3/kernel.json").write_text('{"argv": ["no-python"], "display_name": "x"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    odd = "it's {é} & {0}" + ('"<kbd>\\' if os.name == "posix" else "")
    parameters = {**grid(tmp_path / odd), "root": odd}
    bar = "from tqdm import tqdm\nfor _ in tqdm(range(3), 'Counting', leave=False, disable=False): pass"
    note = f"import sys\nprint('Mind this', file=sys.stderr)\nprint(out, root, sys.prefix == {sys.prefix!r})"
    write(lessons, "06_table", TABLE, f"{bar}\n{note}", makes=["sui_table5"])

    index = reproduce(f"{odd} out", parameters, ["6"], lessons)

    out = tmp_path / f"{odd} out"
    assert index == out / "index.html"
    assert "71.5" in index.read_text("utf-8") and "<kbd>" not in index.read_text("utf-8")
    assert (out / "tables/sui_table5.csv").read_text() == "smoke"
    *printed, warning = nbformat.read(out / "notebooks/06_table.ipynb", 4).cells[-1].outputs
    assert "".join(part.text for part in printed).split() == ["[out]", "[root]", "True"]
    assert warning.text == "Mind this\n"
    assert "Counting" in capsys.readouterr().err
    run = run_of(out)
    digest = hashlib.sha256(hashlib.sha256(b"video").digest()).hexdigest()
    assert run["checksums"]["recordings"] == {"s1": digest}
    assert run["parameters"]["root"] == "[root]"
    assert {"python", "numpy", "papermill"} <= run["versions"].keys()
    assert run["notebooks"]["06_table"]["seconds"] > 0
    assert {path.name for path in out.iterdir()} == {"index.html", "run.json", "notebooks", "tables"}
    with pytest.raises(ChavfError, match="no real recording may enter"):
        refresh(out, lessons)


@pytest.mark.parametrize(
    ("parameters", "only", "message"),
    [
        ({"corpsu": "grid"}, None, "06_table has no parameter corpsu"),
        ({"profile": "smok"}, None, "profile must be one of"),
        ({"jobs": 0}, None, "jobs must be"),
        ({}, ["06", "7"], "--only must be one of 06, not '07'"),
        ({}, [], "--only needs"),
    ],
)
def test_a_typo_fails_before_anything_is_written(lessons, out, parameters, only, message):
    write(lessons, "06_table")
    with pytest.raises(ChavfError, match=message):
        reproduce(out, SMOKE | parameters, only, lessons)
    assert not out.exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (f"{TABLE}\nraise SystemExit(0)", "exited before its last cell"),
        (f"{TABLE}\nraise ValueError('two\\n<lines>')", "ValueError: two <lines>"),
        ("import os; os._exit(0)", "kernel died"),
        (TABLE.partition("about")[0], "did not show sui_table5"),
    ],
    ids=["exit", "error", "crash", "unseen"],
)
def test_a_failure_is_named_and_ends_the_run(lessons, out, code, cause):
    write(lessons, "06_table", code, "pass", makes=["sui_table5"])
    write(lessons, "07_next")
    with pytest.raises(ChavfError, match=rf"^06_table failed: .*{cause}.*\Z"):
        reproduce(out, SMOKE, None, lessons)
    assert {name: entry["status"] for name, entry in run_of(out)["notebooks"].items()} == {
        "06_table": "failed"
    }
    page = (out / "index.html").read_text("utf-8")
    assert "badge failed" in page and "badge waiting" not in page and "<lines>" not in page
    assert not (out / "tables").exists()


def test_a_file_of_an_earlier_run_does_not_count(lessons, out):
    write(lessons, "06_table", TABLE, makes=["sui_table5"])
    reproduce(out, SMOKE, None, lessons)
    write(lessons, "06_table", makes=["sui_table5"])
    with pytest.raises(ChavfError, match=r"did not write tables/sui_table5\.csv"):
        reproduce(out, SMOKE, None, lessons)
    assert not (out / "tables/sui_table5.csv").exists()


@pytest.mark.parametrize("file", ["index.html", "run.json", "tables/sui_table5.tex", "tables", "extra.txt"])
def test_a_users_file_is_never_overwritten(lessons, out, file):
    write(lessons, "06_table", TABLE, "Path(out, 'extra.txt').write_text('ours')", makes=["sui_table5"])
    (out / file).parent.mkdir(parents=True)
    (out / file).write_text("{}")
    with pytest.raises(ChavfError, match="choose another --out"):
        reproduce(out, SMOKE, None, lessons)
    assert (out / file).read_text() == "{}"


def test_only_adds_to_a_report_but_never_mixes_two(tmp_path, lessons, out):
    write(lessons, "06_table", TABLE, makes=["sui_table5"])
    write(
        lessons, "07_look", "from pathlib import Path\nprint(Path(out, '../index.html').read_text('utf-8'))"
    )
    parameters = grid(tmp_path / "grid")
    reproduce(out, parameters, ["06"], lessons)
    reproduce(out, {**grid(tmp_path / "moved"), "jobs": 1}, ["07"], lessons)
    assert list(run_of(out)["notebooks"]) == ["06_table", "07_look"]
    [seen] = nbformat.read(out / "notebooks/07_look.ipynb", 4).cells[-1].outputs
    assert "71.5" in seen.text and "badge running" in seen.text

    (tmp_path / "config.yaml").write_text("folds: 2")
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    for other, difference in [
        (SMOKE, "corpus grid"),
        ({**parameters, "profile": "default"}, "profile smoke"),
        ({**parameters, "config": tmp_path / "config.yaml"}, "another --config"),
        (grid(tmp_path / "other", b"other"), "other recordings"),
    ]:
        with pytest.raises(ChavfError, match=f"holds 06_table run with {difference}"):
            reproduce(out, other, ["07"], lessons)
    assert contents(out) == before

    write(lessons, "06_table", "1 / 0")
    with pytest.raises(ChavfError, match="ZeroDivisionError"):
        reproduce(out, SMOKE, None, lessons)  # a whole run takes the earlier report's place
    assert not (out / "tables/sui_table5.csv").exists() and not (out / "notebooks/07_look.ipynb").exists()
    assert (out / "notes.txt").read_text() == "mine"


def test_only_tells_two_configs_of_one_name_apart(tmp_path, lessons, out):
    write(lessons, "06_first")
    write(lessons, "07_second")
    (config := tmp_path / "config.yaml").write_text("folds: 2")
    reproduce(out, SMOKE | {"config": config}, ["06"], lessons)
    config.write_text("folds: 3")
    with pytest.raises(ChavfError, match="another --config"):
        reproduce(out, SMOKE | {"config": config}, ["07"], lessons)


LEAKS = """
import os, sys, tempfile, warnings
from pathlib import Path
import pandas as pd
import chavf_lib
from chavf_lib.report import Lesson
from chavf_lib.report.plots import mouths
lesson = Lesson("06", corpus, root, profile, config, jobs, out)
names = [utterance.name for utterance in lesson.corpus.utterances]
places = [root, config, out, os.environ["CHAVF_CACHE"], Path.home(), Path.cwd(), tempfile.gettempdir()]
places += [sys.prefix, chavf_lib.__file__, os.path.realpath(root), Path(root).as_uri(), *names]
print(*places, places)
lesson.say(" ".join(map(str, places)))
lesson.table(pd.DataFrame({"place": list(map(str, places))}), f"In {root}", name="sui_table5")
figure = mouths.gallery(dict.fromkeys(names, [[0, 1]]))
assert [axis.get_title() for axis in figure.axes] == ["a.mp4", "b.mp4"]
lesson.figure(figure, f"From {root}", name="sui_fig5")
warnings.warn(f"Mind {config}")
"""


@pytest.mark.skipif(os.name != "posix", reason="makes a symbolic link")
@pytest.mark.parametrize(
    "failure", ["pd.read_csv(Path(root, 'lost.csv'))", "os._exit(0)"], ids=["error", "crash"]
)
def test_no_file_of_a_report_holds_a_path_of_the_builder(tmp_path, lessons, monkeypatch, failure):
    top = tmp_path / "telltale  José's_&"
    for name in "corpus", "elsewhere", "home", "temp", "settings", "current":
        (top / name).mkdir(parents=True)
    for variable, name in {"HOME": "home", "TMPDIR": "temp", "CHAVF_CACHE": "home/telltale"}.items():
        monkeypatch.setenv(variable, str(top / name))
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.chdir(top / "current")
    (top / "link").symlink_to(top / "corpus")
    for clip in "corpus/a.mp4", "elsewhere/b.mp4":
        (top / clip).write_text(clip)
    rows = f"video,speaker,text\na.mp4,ann,yes\n{top / 'elsewhere/b.mp4'},bob,no\n"
    (top / "corpus/corpus.csv").write_text(rows, "utf-8")
    (top / "settings/config.yaml").write_text("folds: 2")
    write(lessons, "06_leaks", LEAKS, makes=["sui_table5", "sui_fig5"])
    write(lessons, "07_fails", "import os\nfrom pathlib import Path\nimport pandas as pd", failure)
    parameters = {"corpus": "folder", "root": top / "link", "config": top / "settings/config.yaml"}

    with pytest.raises(ChavfError, match=r"07_fails failed: .*(\[root\]/lost.csv|kernel died)"):
        reproduce(top / "report", SMOKE | parameters, None, lessons)

    files = contents(top / "report")
    assert {path.suffix for path in files} == {".html", ".json", ".ipynb", ".csv", ".tex", ".png", ".pdf"}
    secrets = ["telltale", str(tmp_path), sys.prefix + "/", str(Path(__file__).parents[1] / "chavf_lib")]
    assert [(path.name, s) for path, data in files.items() for s in secrets if s.encode() in data] == []
    assert (
        "[root]\n[config]\n[out]\n[cache]\n[home]\n" in files[top / "report/tables/sui_table5.csv"].decode()
    )


def test_only_paths_are_hidden():
    hider = PathHider({Path("/code"): "root", Path.home() / "private": "out"})
    harmless = "<code>1/code</code> https://example.org/code/ AAA+/code/AAA /codex"
    assert hider.hide(harmless) == harmless
    assert hider.hide("File \x1b[32m~/private/a.py, /code.") == "File \x1b[32m[out]/a.py, [root]."


def test_a_report_leaves_out_the_working_folder_of_lesson_12(lessons, out):
    write(lessons, "12_own", TABLE.replace('"tables"', '"my_recordings"'))
    (out / "my_recordings").mkdir(parents=True)
    (mine := out / "my_recordings/sui_table5.csv").write_text("mine")
    for _ in range(2):
        reproduce(out, SMOKE, None, lessons)
    assert contents(out / "my_recordings") == {mine: b"mine"}


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
def test_ctrl_c_leaves_no_half_result_and_no_kernel(lessons, out):
    wait = "import os, sys, time\nprint('kernel', os.getpid(), file=sys.stderr)\ntime.sleep(600)"
    write(lessons, "06_table", TABLE, wait, makes=["sui_table5"])
    write(lessons, "07_next")
    script = (
        "import signal, sys, pathlib, chavf_lib.cli as cli, chavf_lib.report.runner as runner\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"runner.shipped = lambda name: pathlib.Path({str(lessons)!r})\n"
        f"sys.exit(cli.main(['reproduce', '--profile', 'smoke', '--out', {str(out)!r}]))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as process:
        kernel = next(int(line.split()[1]) for line in process.stderr if line.startswith("kernel "))
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "chavf: stopped; the same command goes on from the cache\n"
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.kill(kernel, 0)
    assert {path.name for path in contents(out)} == {
        "index.html",
        "run.json",
        "06_table.html",
        "07_next.html",
    }
    assert "badge running" not in (out / "index.html").read_text("utf-8")


def test_refresh_keeps_outputs_and_nothing_of_the_machine(tmp_path, lessons, out):
    noise = "import sys\nprint('noise', file=sys.stderr)\n"
    code = noise + "print('Saved', Path(out, 'face.ply').as_posix(), sep='\\n')"
    write(lessons, "06_table", TABLE, code, "6 * 7", makes=["sui_table5"])
    source = nbformat.read(lessons / "06_table.ipynb", 4)
    reproduce(out, SMOKE, None, lessons)
    [path] = refresh(out, lessons)
    fresh = nbformat.read(path, 4)
    assert fresh.metadata == source.metadata
    assert [(c.id, c.source, c.metadata) for c in fresh.cells] == [
        (c.id, c.source, c.metadata) for c in source.cells
    ]
    assert [output.text for output in fresh.cells[-2].outputs] == ["Saved\n[out]/face.ply\n"]
    assert fresh.cells[-1].outputs[0].data["text/plain"] == "42"
    assert tmp_path.name not in path.read_text("utf-8")
    write(lessons, "06_table", "'newer work'")
    with pytest.raises(ChavfError, match="has changed since it ran"):
        refresh(out, lessons)


def test_the_commit_comes_from_pip_or_from_the_checkout(tmp_path):
    assert revision(tmp_path / "chavf_lib") == {"commit": None, "dirty": None}
    (tmp_path / "chavf-1.dist-info").mkdir()
    (tmp_path / "chavf-1.dist-info/direct_url.json").write_text('{"vcs_info": {"commit_id": "abc"}}')
    os.utime(tmp_path, (0, 0))  # importlib keeps a folder's listing until its time changes
    assert revision(tmp_path / "chavf_lib") == {"commit": "abc", "dirty": False}
    git = ["git", "-C", tmp_path, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert revision(tmp_path / "chavf_lib") == {"commit": commit, "dirty": False}
    (tmp_path / "new.py").touch()
    assert revision(tmp_path / "chavf_lib") == {"commit": commit, "dirty": True}
