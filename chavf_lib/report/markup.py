"""A notebook as HTML that needs no script and no network."""

import re
from collections.abc import Collection
from functools import cache
from itertools import groupby
from urllib.parse import urlsplit

from jinja2 import pass_context
from jinja2.runtime import Context
from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell

from chavf_lib.report.notebooks import displays, is_solution, outputs

PICTURES = ("image/gif", "image/png", "image/jpeg")


class _Renderer(IPythonRenderer):
    """Markdown with MathML for maths, and with links to the pages of other notebooks."""

    def __init__(self, names: Collection[str], escape: bool) -> None:
        super().__init__(escape, allow_harmful_protocols=False, anchor_link_text="#")
        self.names = names

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        body = body.replace("{aligned}", "{align*}")  # which latex2mathml knows
        body = re.sub(r"\\tag\{([^}]*)\}", r"\\qquad\\text{(\1)}", body)
        return f'<span class="equation">{_mathml(body, "block")}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        scheme, _, path, _, _ = urlsplit(url)
        if not scheme and path:
            if path.removeprefix("./").removesuffix(".ipynb") not in self.names:
                return text  # a file of the repository, which a report does not hold
            url = url.replace(".ipynb", ".html", 1)
        return super().link(text, url, title)


class _Exporter(HTMLExporter):
    @pass_context
    def markdown2html(self, context: Context, source: str) -> str:
        """Computed prose may quote a user's file names, so only a lesson's own cells may hold HTML."""
        renderer = _Renderer(context["resources"]["names"], escape="output" in context)
        return MarkdownWithMath(renderer).render(source)


def to_html(content: NotebookNode, names: Collection[str]) -> Markup:
    """Render a notebook as the body of a page. `names` are the notebooks that have pages beside it."""
    for output in outputs(content):
        if kind := next((kind for kind in PICTURES if kind in output.get("data", {})), None):
            output.data["text/html"] = _picture(output, kind)
    for name, output in displays(content).items():
        output.data["text/html"] = str(Markup('<div id="{}"></div>').format(name)) + output.data["text/html"]
    content.cells = _folded(content.cells)
    return Markup(_exporter().from_notebook_node(content, {"names": names})[0])


def sections(body: Markup) -> list[tuple[str, str]]:
    """Give the anchor and the text of each main heading of a page."""
    headings = re.findall(r'<h2 id="([^"]+)">(.*?)<a class="anchor-link"', body)
    return [(Markup(anchor).unescape(), Markup(text).striptags()) for anchor, text in headings]


def _folded(cells: list[NotebookNode]) -> list[NotebookNode]:
    folded: list[NotebookNode] = []
    for kind, group in groupby(cells, _foldable):
        run = list(group)
        start, end = new_raw_cell(f"<details><summary>Show the {kind}</summary>"), new_raw_cell("</details>")
        folded += [start, *run, end] if kind else run
    return folded


def _foldable(cell: NotebookNode) -> str | None:
    if {"parameters", "injected-parameters"} & {*cell.metadata.get("tags", [])}:
        return "parameters"
    return "solution" if is_solution(cell) else None


def _mathml(latex: str, display: str) -> str:
    """Convert LaTeX, and add the space round a function's name that latex2mathml leaves out."""
    return re.sub(r"<mi>(?=[a-z]{2,}<)", '<mi style="padding-inline:.17em">', convert(latex, display=display))


def _picture(output: NotebookNode, kind: str) -> str:
    about = output.metadata.get("chavf", {})
    alt = about.get("alt") or about.get("caption") or "A picture drawn by the code above"
    data = "".join(output.data[kind].split())
    return str(Markup('<img src="data:{};base64,{}" alt="{}">').format(kind, data, alt))


@cache
def _exporter() -> HTMLExporter:
    # nbconvert would escape the raw cells that `_folded` adds.
    raw = '{% extends "classic/base.html.j2" %}{% block rawcell %}{{ cell.source }}{% endblock %}'
    return _Exporter(
        template_name="basic", raw_template=raw, exclude_input_prompt=True, exclude_output_prompt=True
    )
