"""The report's pages, from notebooks whose outputs are written here."""

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from chavf_lib.corpora import load_corpus
from chavf_lib.report import output_folder, site, tables
from chavf_lib.report.notebooks import list_notebooks
from chavf_lib.report.provenance import provenance
from chavf_lib.report.runner import DEFAULTS

TEXT = '<script>"é" & {{ 1 }}</script>'
PROSE = r"""# First <one>

Take $a_1 < b_1$, not `$x$`, as in [the next](01_second.ipynb#Second), [a page](../docs/page.md) and
[the web](https://example.org/00_first.ipynb).

$$\begin{aligned} x &= \frac{1}{2} \end{aligned} \tag{3}$$
"""


def shown(kind, data, name):
    about = {"name": name, "caption": f"Caption {TEXT}", "alt": f"Alt {TEXT}"}
    return new_output("display_data", {kind: data, "text/plain": "text"}, metadata={"chavf": about})


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The first of three notebooks is done, the second is running and the third is waiting."""
    folder, out, staging = (tmp_path_factory.mktemp(name) for name in ("lessons", "out", "staging"))
    outputs = [
        shown("text/html", "<table><tr><td>71.5</td></tr></table>", "sui_table5"),
        shown("image/png", "AAAA", "sui_fig7"),
        shown("image/gif", "BBBB", None),
        new_output("display_data", {"text/markdown": f"**Rejected** {TEXT}"}),
        new_output("stream", name="stdout", text=TEXT),
    ]
    for name, prose, makes in [
        ("00_first", PROSE, ["sui_table5", "sui_fig7"]),
        ("01_second", "# 01 · Second", ["sui_table6"]),
        ("02_third", "# Third", []),
    ]:
        cells = [new_markdown_cell(prose), new_code_cell("price = '$1 or $2'", outputs=outputs)]
        cells += [
            new_markdown_cell("## Q & A"),
            new_code_cell("answer = 42", metadata={"tags": ["solution"]}),
            new_markdown_cell("Because.", metadata={"tags": ["solution"]}),
            new_markdown_cell("The end."),
        ]
        notebook = new_notebook(cells=cells, metadata={"chavf": {"makes": makes}})
        nbformat.write(notebook, folder / f"{name}.ipynb")
    first, *rest = notebooks = list_notebooks(folder)
    head = provenance(load_corpus(simulated_speakers=1), DEFAULTS | {"profile": TEXT})
    output_folder.begin(out, head, notebooks, notebooks)
    files = [first.saved, *first.promised]
    for file in files:
        (staging / file).parent.mkdir(exist_ok=True)
        (staging / file).write_bytes(first.path.read_bytes())
    output_folder.accept(out, first, staging, files, {"status": "done", "seconds": 3})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            site, "recorded_tables", lambda: dict.fromkeys(["sui_table5", "sui_table6"], "<p>88.8</p>")
        )
        site.write_index(out, notebooks, rest)
    for notebook in notebooks:
        site.write_page(out, notebooks, notebook)
    return out


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def test_the_index_shows_what_is_made_and_recorded_results_for_the_rest(report):
    index = page(report / "index.html")
    assert [badge.text for badge in index.select(".course .badge")] == ["done in 3 s", "running", "waiting"]
    made, figure, awaited = index.select("figure")
    assert "71.5" in made.text and "88.8" not in made.text and f"Caption {TEXT}" in made.text
    links = [link["href"] for link in made.select("a")]
    assert links == ["tables/sui_table5.csv", "tables/sui_table5.tex", "notebooks/00_first.html#sui_table5"]
    assert figure.img["alt"] == f"Alt {TEXT}"
    assert "88.8" in awaited.text and "recorded on real corpora" in awaited.text
    assert TEXT in index.dl.text and "First <one>" in index.select_one(".course").text
    assert index.select(".course li > span > a")[1].text == "Second"
    assert "claim" in index.select_one("#scorecard + div th:nth-child(2)").text


def test_a_notebooks_page_has_maths_pictures_and_links(report):
    first = page(report / "notebooks/00_first.html")
    assert [math.text for math in first.select("math")] == ["a1<b1", "x=12(3)"]
    assert first.select_one("math[display=block] mfrac")
    assert "$x$" in first.text and "'$1 or $2'" in first.text
    assert [(img["src"], img["alt"]) for img in first.select("img")] == [
        ("data:image/png;base64,AAAA", f"Alt {TEXT}"),
        ("data:image/gif;base64,BBBB", f"Alt {TEXT}"),
    ]
    links = [link["href"] for link in first.select(".text_cell p a")]
    assert links == ["01_second.html#Second", "https://example.org/00_first.ipynb"]
    assert first.select_one(".output_markdown").text.strip() == f"Rejected {TEXT}"


def test_a_page_folds_solutions_and_has_anchors_for_headings_and_results(report):
    first = page(report / "notebooks/00_first.html")
    [folded] = first.select("details:not([open])")
    assert "answer = 42" in folded.text and "Because." in folded.text and "The end." not in folded.text
    [heading] = first.select(".contents a")
    assert heading.text == "Q & A" and first.find("h2", id=heading["href"][1:])
    assert "71.5" in first.find(id="sui_table5").parent.text


def test_an_interval_goes_under_its_value_and_other_cells_stay_text():
    html = tables.as_html(pd.DataFrame({"row": [TEXT], "score": ["1.5 (-0.5 to 3.5)"]}))
    label, score = BeautifulSoup(html, "html.parser").select("td")
    assert (label.text, score.text, score.small.text) == (TEXT, "1.5 (-0.5 to 3.5)", " (-0.5 to 3.5)")


def test_a_notebook_that_has_not_run_shows_none_of_its_committed_outputs(report):
    second = page(report / "notebooks/01_second.html")
    assert "has not run" in second.text and not second.select(".output_area")
    assert second.select_one("a[rel=prev]")["href"] == "../notebooks/00_first.html"
    assert second.select_one("a[rel=next]")["href"] == "../notebooks/02_third.html"


def test_every_page_is_labelled_works_offline_and_has_no_dead_link(report):
    paths = list(report.rglob("*.html"))
    assert len(paths) == 4
    for path in paths:
        html = page(path)
        assert "Simulated data" in html.header.text
        assert (
            not html.select("script")
            and "url(" not in html.style.string
            and "@import" not in html.style.string
        )
        loaded = [tag.get("src") or tag["href"] for tag in html.select("[src], link")]
        linked = [link["href"] for link in html.select("a:not([href^=https])")]
        for target in loaded + linked:
            assert target.startswith("data:") or (path.parent / target.partition("#")[0]).exists()
