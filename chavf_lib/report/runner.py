"""`chavf reproduce`: run the notebooks, and gather what they make into a report."""

import sys
import tempfile
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from chavf_lib.checks import one_of
from chavf_lib.corpora.corpus import files_under
from chavf_lib.errors import ChavfError
from chavf_lib.experiments import open_experiment
from chavf_lib.locations import shipped
from chavf_lib.report import output_folder
from chavf_lib.report.cost import cost
from chavf_lib.report.execution import execute
from chavf_lib.report.notebooks import Notebook, choose, list_notebooks
from chavf_lib.report.privacy import PathHider
from chavf_lib.report.provenance import paths_in, provenance
from chavf_lib.report.site import write_index, write_page

DEFAULTS = {"corpus": "simulated", "root": None, "profile": "default", "config": None, "jobs": None}
WORKING_FOLDER = "my_recordings"  # lesson 12's practice clips and models, which a report leaves out


def reproduce(
    out: Path, parameters: dict[str, Any], only: Sequence[str] | None = None, notebooks: Path | None = None
) -> Path:
    """Run the notebooks, and write their tables, figures and pages as a report.

    No file of the report holds a folder of this machine, and no file that chavf did not make is replaced.

    Parameters
    ----------
    out : Path
        The report's folder.
    parameters : dict
        Any of `corpus`, `root`, `profile`, `config` and `jobs`, as `open_experiment` takes them.
    only : sequence of str, optional
        The numbers of the notebooks to run, such as `["06"]`. They are added to the report that `out` holds.
    notebooks : Path, optional
        The folder of the notebooks. By default they are chavf's own.

    Returns
    -------
    Path
        The report's `index.html`.

    Raises
    ------
    ChavfError
        At the first notebook that fails, or if the report would mix two corpora, profiles or configs.

    Examples
    --------
    >>> reproduce(Path("report"), {"profile": "smoke"}, only=["02"]).name  # doctest: +SKIP
    'index.html'
    """
    out, lessons = Path(out).expanduser().absolute(), list_notebooks(notebooks or shipped("notebooks"))
    chosen = choose(lessons, only)
    settings = _settings(parameters, chosen)
    experiment = open_experiment(**settings)
    if experiment.profile.name == "paper":
        print(cost(experiment, [notebook.number for notebook in chosen]), file=sys.stderr)
    head = provenance(experiment.corpus, settings)
    labels = {Path(settings[name]): name for name in ("config", "root") if settings[name]} | {out: "out"}
    inputs = [*paths_in(experiment.corpus), *(path for path in labels if labels[path] == "config")]
    output_folder.begin(out, PathHider(labels, inputs).hide(head), lessons, chosen)
    try:
        index = write_index(out, lessons, chosen)
        print(f"The report fills in at {index}", file=sys.stderr)
        for lesson in lessons:
            if not (out / lesson.page).exists():
                write_page(out, lessons, lesson)
        for done, notebook in enumerate(chosen):
            print(f"[{done + 1}/{len(chosen)}] {notebook.name}", file=sys.stderr)
            error = _run(notebook, out, head, labels, inputs)
            write_page(out, lessons, notebook)
            if error:
                raise ChavfError(f"{notebook.name} failed: {error} (see {out / notebook.page})")
            write_index(out, lessons, chosen[done + 1 :])
    except BaseException:
        write_index(out, lessons, [])  # nothing is running or waiting any more
        raise
    return index


def _settings(parameters: dict[str, Any], chosen: Sequence[Notebook]) -> dict[str, Any]:
    settings = {**DEFAULTS, **parameters}
    for notebook in chosen:
        if unknown := [name for name in (*settings, "out") if name not in notebook.parameters]:
            raise ChavfError(f"{notebook.name} has no parameter {unknown[0]}")
    for name, value in parameters.items():
        if one_of("a parameter", name, DEFAULTS) in ("root", "config") and value is not None:
            settings[name] = str(Path(value).expanduser().absolute())
    return settings


def _run(
    notebook: Notebook, out: Path, head: output_folder.Run, labels: dict[Path, str], inputs: list[Path]
) -> str | None:
    """Run a notebook in an empty folder, so that no earlier file counts, and enter it in the report."""
    started, clock = datetime.now(UTC).isoformat(timespec="seconds"), time.monotonic()
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=out) as folder:
        staging = Path(folder)
        hider = PathHider(labels | {staging: "out"}, inputs)
        error = hider.hide(execute(notebook, head["parameters"], staging))
        made = [path.relative_to(staging).as_posix() for path in files_under(staging)]
        kept = [file for file in made if not file.startswith(f"{WORKING_FOLDER}/")]
        kept = [file for file in kept if not error or file == notebook.saved]
        for file in kept:
            hider.hide_in_file(staging / file)
        entry = {
            "status": "failed" if error else "done",
            "error": error,
            "started": started,
            "seconds": round(time.monotonic() - clock, 1),
            **{key: head[key] for key in ("chavf", "commit", "dirty")},  # `--only` may add to an older report
        }
        output_folder.accept(out, notebook, staging, kept, entry)
    return error
