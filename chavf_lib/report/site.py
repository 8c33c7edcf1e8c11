"""The pages of a report: its index, and one for each notebook."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from chavf_lib.locations import replacing
from chavf_lib.report.claims import scorecard
from chavf_lib.report.markup import sections, to_html
from chavf_lib.report.notebooks import Notebook, displays, files_of, read
from chavf_lib.report.output_folder import read_run
from chavf_lib.report.recorded import measured
from chavf_lib.report.tables import recorded_tables

_TEMPLATES = Environment(
    loader=PackageLoader("chavf_lib.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_index(out: Path, notebooks: Sequence[Notebook], queue: Sequence[Notebook]) -> Path:
    """Write `index.html`. The first notebook of `queue` is running, and the others are waiting."""
    run, recorded, lessons = read_run(out), recorded_tables(), []
    for notebook in notebooks:
        entry = run["notebooks"].get(notebook.name, {})
        status = entry.get("status", "not run")
        saved = out / notebook.saved
        shown = displays(read(saved)) if status == "done" and saved.exists() else {}
        if notebook in queue:
            status, entry = "running" if notebook == queue[0] else "waiting", {}
        results = [
            {
                "name": name,
                "label": _label(name),
                "files": files_of(name),
                "shown": shown.get(name),
                "recorded": recorded.get(name),
            }
            for name in notebook.makes
        ]
        lessons.append({"notebook": notebook, "status": status, "entry": entry, "results": results})
    claims = scorecard(measured(out))
    _write(out / "index.html", "index.html", run=run, sections=lessons, scorecard=claims, busy=bool(queue))
    return out / "index.html"


def write_page(out: Path, notebooks: Sequence[Notebook], notebook: Notebook) -> None:
    """Write a notebook's page: as it ran, or without outputs if it has not."""
    run, place = read_run(out), notebooks.index(notebook)
    entry = run["notebooks"].get(notebook.name, {})
    saved = notebook.saved in entry.get("files", []) and (out / notebook.saved).exists()
    content = read(out / notebook.saved) if saved else notebook.blank()
    body = to_html(content, [other.name for other in notebooks])
    _write(
        out / notebook.page,
        "notebook.html",
        run=run,
        notebook=notebook,
        saved=saved,
        error=entry.get("error"),
        body=body,
        sections=sections(body),
        previous=notebooks[place - 1] if place else None,
        next=notebooks[place + 1] if place + 1 < len(notebooks) else None,
    )


def _label(name: str) -> str:
    """Turn the name of a table or figure into its label in the index.

    >>> _label("sui_table5"), _label("ahmad_fig2"), _label("sui_fig10_table")
    ('Table 5', 'Fig. 2', 'Fig. 10 table')
    """
    name = re.sub(r"^table(?=\d)", "Table ", re.sub("^(sui|ahmad)_", "", name))
    return re.sub(r"^fig(?=\d)", "Fig. ", name).replace("_", " ")


def _write(path: Path, template: str, **values: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(_TEMPLATES.get_template(template).render(values), "utf-8", errors="replace")
