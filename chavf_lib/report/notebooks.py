"""The notebooks, and what each promises to make."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from chavf_lib.checks import one_of
from chavf_lib.errors import ChavfError


@dataclass(frozen=True)
class Notebook:
    """A lesson's file, its title, its parameters, and the names of the tables and figures that it makes."""

    path: Path
    title: str
    parameters: tuple[str, ...]
    makes: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def number(self) -> str:
        return self.name.partition("_")[0]

    @property
    def saved(self) -> str:
        """Where a report keeps the executed notebook."""
        return f"notebooks/{self.name}.ipynb"

    @property
    def page(self) -> str:
        return f"notebooks/{self.name}.html"

    @property
    def promised(self) -> list[str]:
        return [file for name in self.makes for file in files_of(name).values()]

    def blank(self) -> NotebookNode:
        """Read the notebook, without the outputs that it was committed with."""
        content = read(self.path)
        for cell in content.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        return content


def list_notebooks(folder: Path) -> list[Notebook]:
    """Describe the numbered notebooks of a folder, in order."""
    if not (paths := sorted(folder.glob("[0-9][0-9]_*.ipynb"))):
        raise ChavfError(f"{folder} holds no notebooks")
    return [_describe(path) for path in paths]


def choose(notebooks: Sequence[Notebook], only: Sequence[str] | None) -> list[Notebook]:
    """Pick the notebooks with the given numbers, such as 6 or 06, in the course's order."""
    numbers = [notebook.number for notebook in notebooks]
    wanted = numbers if only is None else [one_of("--only", text.zfill(2), numbers) for text in only]
    if not wanted:
        raise ChavfError("--only needs the number of a notebook, such as 06")
    return [notebook for notebook in notebooks if notebook.number in wanted]


def files_of(name: str) -> dict[str, str]:
    """Give the files in which a report keeps a named table or figure, by format."""
    if "table" in name:
        return {"CSV": f"tables/{name}.csv", "LaTeX": f"tables/{name}.tex"}
    return {"PNG": f"figures/{name}.png", "PDF": f"figures/{name}.pdf"}


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError):
        raise ChavfError(f"{path} is not a readable notebook") from None


def is_solution(cell: NotebookNode) -> bool:
    return "solution" in cell.metadata.get("tags", [])


def outputs(content: NotebookNode) -> Iterator[NotebookNode]:
    return (output for cell in content.cells for output in cell.get("outputs", []))


def displays(content: NotebookNode) -> dict[str, NotebookNode]:
    """Find the outputs that show a named table or figure, by its name."""
    named = ((out.get("metadata", {}).get("chavf", {}).get("name"), out) for out in outputs(content))
    return {name: output for name, output in named if name}


def _describe(path: Path) -> Notebook:
    content = read(path)
    prose = next((cell.source for cell in content.cells if cell.cell_type == "markdown"), "")
    if not (title := re.match(r"# +(?:\d\d\W+)?(.+)", prose)):  # without its number
        raise ChavfError(f"{path.stem}: its first text must start with '# ' and a title")
    code = "\n".join(cell.source for cell in content.cells if "parameters" in cell.metadata.get("tags", []))
    names = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
    parameters = tuple(node.id for node in names if isinstance(node.ctx, ast.Store))
    return Notebook(path, title[1], parameters, tuple(content.metadata.get("chavf", {}).get("makes", [])))
