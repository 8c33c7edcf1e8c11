"""Give the notebooks in a folder the outputs that they have in a report, so that they can be committed.

`make notebooks` runs this as: python tools/refresh_notebooks.py REPORT NOTEBOOKS
"""

import sys
from pathlib import Path

import nbformat

from chavf_lib.errors import ChavfError
from chavf_lib.locations import replacing
from chavf_lib.report.notebooks import Notebook, list_notebooks, read
from chavf_lib.report.output_folder import finished, read_run


def refresh(out: Path, folder: Path) -> list[Path]:
    """Rewrite the notebooks in `folder` that have finished in the report `out`, and return their paths."""
    run = read_run(out)
    if not (done := finished(run, list_notebooks(folder))):
        raise ChavfError(f"{out} holds no finished notebook")
    if not run["corpus"]["simulated"]:
        corpus = run["parameters"]["corpus"]
        raise ChavfError(f"{out} was made from {corpus}; no real recording may enter the repository")
    texts = {notebook.path: _with_outputs(notebook, out) for notebook in done}
    for path, text in texts.items():
        with replacing(path) as draft:
            draft.write_text(text + "\n", "utf-8", newline="\n")
    return list(texts)


def _with_outputs(notebook: Notebook, out: Path) -> str:
    """Join the source's cells and metadata with the outputs of the run, less its warnings."""
    content = notebook.blank()
    ran = [c for c in read(out / notebook.saved).cells if "injected-parameters" not in c.metadata.tags]
    code, ran = ([cell for cell in cells if cell.cell_type == "code"] for cells in (content.cells, ran))
    if [cell.source for cell in code] != [cell.source for cell in ran]:
        raise ChavfError(f"the code of {notebook.name} has changed since it ran")
    for count, (cell, executed) in enumerate(zip(code, ran, strict=True), 1):
        cell.update(execution_count=count, outputs=[o for o in executed.outputs if o.get("name") != "stderr"])
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    return nbformat.writes(content)


if __name__ == "__main__":
    try:
        print(*refresh(*map(Path, sys.argv[1:])), sep="\n")
    except ChavfError as error:
        sys.exit(f"chavf: {error}")
