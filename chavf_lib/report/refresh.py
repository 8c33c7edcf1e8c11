"""`make notebooks`: copy a report's executed notebooks over their sources, fit to be committed."""

import json
import re
import sys
import tempfile
from pathlib import Path

import nbformat

from chavf_lib.corpora.manifest import manifest
from chavf_lib.errors import ChavfError
from chavf_lib.locations import cache_folder, data_folder, replacing
from chavf_lib.report.course import Notebook, course, read
from chavf_lib.report.ledger import finished, read_run


def refresh(out: Path, folder: Path) -> list[Path]:
    """Give the notebooks in `folder` the outputs that they have in the report `out`."""
    run = read_run(out)
    if not (done := finished(run, course(folder))):
        raise ChavfError(f"{out} holds no finished notebook")
    if not manifest()[corpus := run["parameters"]["corpus"]].simulated:
        raise ChavfError(f"{out} was made from {corpus}; no real recording may enter the repository")
    texts = {notebook.path: _cleaned(notebook, out) for notebook in done}
    for path, text in texts.items():
        with replacing(path) as draft:
            draft.write_text(text + "\n", "utf-8", newline="\n")
    return list(texts)


def _cleaned(notebook: Notebook, out: Path) -> str:
    """The source's cells and metadata, with the outputs of the run."""
    content = notebook.blank()
    ran = [c for c in read(out / notebook.saved).cells if "injected-parameters" not in c.metadata.tags]
    code, ran = ([cell for cell in cells if cell.cell_type == "code"] for cells in (content.cells, ran))
    if [cell.source for cell in code] != [cell.source for cell in ran]:
        raise ChavfError(f"the code of {notebook.name} has changed since it ran")
    for count, (cell, executed) in enumerate(zip(code, ran, strict=True), 1):
        kept = json.dumps([output for output in executed.outputs if output.get("name") != "stderr"])
        kept = _without_paths(kept, out.absolute(), notebook.path.absolute().parents[1])
        cell.update(execution_count=count, outputs=nbformat.from_dict(json.loads(kept)))
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    return nbformat.writes(content)


def _without_paths(text: str, out: Path, checkout: Path) -> str:
    """Put a name that means the same to everyone for each folder of this machine, the longest first."""
    names = {
        Path.home(): "~",
        Path(tempfile.gettempdir()): "$TMPDIR",
        Path(sys.base_prefix): "$PYTHONHOME",
        Path(sys.prefix): ".venv",
        checkout: ".",
        data_folder(): "$CHAVF_DATA",
        cache_folder(): "$CHAVF_CACHE",
        out: "results/simulated",
    }
    for path in sorted((path for path in names if path.name), key=lambda path: -len(str(path))):
        spelt = re.escape(json.dumps(str(path))[1:-1])
        text = re.sub(rf"((?<![\w.+/])|(?<=\\[nt])){spelt}(?![\w+-])", names[path], text)  # not in base64
    return text


if __name__ == "__main__":
    try:
        print(*refresh(*map(Path, sys.argv[1:])), sep="\n")
    except ChavfError as error:
        sys.exit(f"chavf: {error}")
