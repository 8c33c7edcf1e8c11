"""A report's folder. Its `run.json` lists the files that chavf made, and no other file is ever touched."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from chavf_lib.errors import ChavfError
from chavf_lib.locations import replacing
from chavf_lib.report.notebooks import Notebook

Run = dict[str, Any]


def read_run(out: Path) -> Run:
    """Read the folder's `run.json`. A folder without one holds an empty report."""
    path = out / "run.json"
    if not os.path.lexists(path):
        return {"notebooks": {}, "files": []}
    with suppress(ValueError, TypeError, KeyError):
        run = json.loads(path.read_bytes())
        if run["chavf"] and _subject(run) and all(_inside(file) for file in _owned(run)):
            return run
    raise _foreign(path)


def finished(run: Run, notebooks: Sequence[Notebook]) -> list[Notebook]:
    return [n for n in notebooks if run["notebooks"].get(n.name, {}).get("status") == "done"]


def begin(out: Path, head: Run, notebooks: Sequence[Notebook], chosen: Sequence[Notebook]) -> None:
    """Start a report, or go on with the one in `out`.

    A report on other data is replaced if all its finished notebooks are `chosen`, and is otherwise refused.
    """
    earlier = read_run(out)
    site = ["index.html", *(notebook.page for notebook in notebooks)]
    _require_free(out, earlier, site + [file for n in chosen for file in (n.saved, *n.promised)])
    if "chavf" in earlier and (changed := _difference(earlier, head)):
        if kept := [n.name for n in finished(earlier, notebooks) if n not in chosen]:
            raise ChavfError(
                f"{out} holds {kept[0]} run with {changed}: choose another --out, or run every notebook"
            )
        print(f"Replacing the report in {out}, which was run with {changed}", file=sys.stderr)
        _remove(out, _owned(earlier))
        earlier = {"notebooks": {}, "files": []}
    current = {notebook.name for notebook in notebooks}
    run = {**head, "notebooks": {name: e for name, e in earlier["notebooks"].items() if name in current}}
    _remove(out, _owned(earlier) - _owned({**run, "files": site}))  # of notebooks that the course has dropped
    _write(out, {**run, "files": site})


def accept(out: Path, notebook: Notebook, staging: Path, files: list[str], entry: dict[str, Any]) -> None:
    """Move a notebook's files from `staging` into the report, in place of all that it made before."""
    run = read_run(out)
    _require_free(out, run, files)
    before = run["notebooks"].get(notebook.name, {}).get("files", [])
    run["notebooks"][notebook.name] = {"status": "interrupted", "files": sorted({*before, *files})}
    _write(out, run)  # first, so that whatever an interruption leaves is known to be ours
    _remove(out, {*before} - {*files})
    for file in files:
        (out / file).parent.mkdir(parents=True, exist_ok=True)
        (staging / file).replace(out / file)
    run["notebooks"][notebook.name] = {**entry, "files": files}
    _write(out, run)


def _subject(run: Run) -> dict[str, Any]:
    """Give what all results of one report must share, keyed by the words that name a difference in it."""
    parameters, checksums = run["parameters"], run["checksums"]
    settings = {
        f"{name} {value}": True for name, value in parameters.items() if name in ("corpus", "profile")
    }
    return {**settings, "another --config": checksums["config"], "other recordings": checksums}


def _difference(earlier: Run, run: Run) -> str | None:
    now = _subject(run)
    return next((name for name, value in _subject(earlier).items() if now.get(name) != value), None)


def _owned(run: Run) -> set[str]:
    return {*run["files"], *(file for entry in run["notebooks"].values() for file in entry["files"])}


def _inside(file: str) -> bool:
    return not Path(file).anchor and ".." not in Path(file).parts


def _require_free(out: Path, run: Run, files: Iterable[str]) -> None:
    for file in sorted({*files} - _owned(run)):
        if os.path.lexists(out / file):
            raise _foreign(out / file)
        for folder in (out / file).parents:
            if folder.is_file():
                raise ChavfError(f"{folder} is a file, not a folder: choose another --out")


def _foreign(path: Path) -> ChavfError:
    return ChavfError(f"{path} was not made by chavf reproduce: move it, or choose another --out")


def _remove(out: Path, files: Iterable[str]) -> None:
    for file in files:
        (out / file).unlink(missing_ok=True)


def _write(out: Path, run: Run) -> None:
    with replacing(out / "run.json") as draft:
        draft.write_text(json.dumps(run, indent=2) + "\n", "utf-8")
