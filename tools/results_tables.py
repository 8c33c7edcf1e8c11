"""Rewrite every table of results in the README and the manual from recorded/: python tools/results_tables.py

A page asks for a table with the line `<!-- table: NAME -->`, which the table then follows.
"""

import re
from pathlib import Path

import pandas as pd

from chavf_lib.corpora import manifest
from chavf_lib.report.claims import CLAIMS, UNTESTED, verdicts
from chavf_lib.report.recorded import recorded
from chavf_lib.report.tables import cell

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CORPORA = ["grid", "miracl", "miracl-mouths", "avletters"]
TASKS = {
    ("grid", "utterances"): "GRID, one speaker, new sentences",
    ("miracl-mouths", "speakers"): "MIRACL-VC1 phrases, new speakers",
    ("avletters", "speakers"): "AVLetters, new speakers",
    ("avletters", "repetitions"): "AVLetters, new repetitions",
}


def markdown(table: pd.DataFrame, corner: str = "") -> str:
    rows = [[corner, *table.columns], *([name, *row] for name, row in table.fillna("").iterrows())]
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]) + "\n"


def crossed(rows: pd.DataFrame, index: str, columns: str, text=cell) -> pd.DataFrame:
    """Lay out measurements by two of their columns, in the order in which they were made."""
    cells = rows.assign(text=rows.apply(text, axis=1)).pivot(index=index, columns=columns, values="text")
    return cells.loc[rows[index].unique(), rows[columns].unique()]


def value(row: pd.Series) -> str:
    return f"{row['value']:.1f}"


def headline(part: str, full: bool) -> pd.DataFrame:
    table = {}
    for (corpus, protocol), task in TASKS.items():
        group = f"group == 'by {protocol}, {part}'"
        gain = recorded("plus_over_best", corpus).query(group).iloc[0]
        scores = recorded("recipes", corpus).query(group).set_index("row")
        show = cell if full else value
        table[task] = {
            **({"Best recipe after the papers": gain["row"]} if full else {}),
            "Its accuracy" if full else "Best recipe after the papers": show(scores.loc[gain["row"]]),
            "Our recipe `plus`": show(scores.loc["plus"]),
            "Gain": cell(gain, sign="+"),
        }
    return pd.DataFrame(table).T


def readme() -> str:
    both = headline("all clips", full=False).iloc[:, :2].agg(", ".join, axis=1)
    return markdown(
        headline("kept out", full=False).assign(**{"Both, on all clips": both}), "Word accuracy, %"
    )


def corpora() -> str:
    rows = recorded("recipes").drop_duplicates("corpus").set_index("corpus").loc[CORPORA]
    rows.index = [f"`{name}`, {manifest()[name].title}" for name in rows.index]
    table = rows[["part", "speakers", "utterances", "rejected", "folds", "protocol", "commit"]]
    return markdown(table.rename(columns={"protocol": "by"}).rename(columns=str.capitalize), "Corpus")


def recipes() -> str:
    rows = recorded("recipes")
    rows = rows[rows["group"].str.endswith("all clips")]
    rows = rows.assign(task="`" + rows["corpus"] + "`, by " + rows["protocol"])
    return markdown(crossed(rows, "row", "task"), "Recipe")


def scorecard(ahmad: bool) -> str:
    def verdict(row: pd.Series) -> str:
        word = row["verdict"]
        return "" if word == UNTESTED else word if word == "inconclusive" else f"**{word}**"

    table = crossed(verdicts(recorded()), "row", "corpus", verdict)
    table = table.loc[[part for part in CLAIMS if (int(part[:-1]) > 12) == ahmad], CORPORA]
    table = table.loc[:, (table != "").any()].rename(index=lambda part: f"{part}. {CLAIMS[part].text}")
    return markdown(table.rename(columns="`{}`".format), "Claim")


def noise() -> str:
    rows = recorded("sui_fig10_table", "grid").query(
        "row in ['audio', 'CHAVF', 'audio + CHAVF (chosen weight)']"
    )
    return markdown(crossed(rows, "row", "group", value), "`grid`, white noise")


def reencoding() -> str:
    table = crossed(
        recorded("reencoding"), "row", "group", lambda r: cell(r, sign="+" * (r["group"] == "change"))
    )
    return markdown(table.rename(columns=str.capitalize), "Clips")


def plain(item: str, index: str, columns: str, corner: str = "", corpus: str = "grid", text=cell):
    return lambda: markdown(crossed(recorded(item, corpus), index, columns, text), corner)


TABLES = {
    "headline": readme,
    "kept-out": lambda: markdown(headline("kept out", full=True), "Clips kept out of development"),
    "all-clips": lambda: markdown(headline("all clips", full=True), "All clips"),
    "corpora": corpora,
    "recipes": recipes,
    "sui-claims": lambda: scorecard(ahmad=False),
    "ahmad-claims": lambda: scorecard(ahmad=True),
    "noise": noise,
    "own-weight": plain("plus_weight_table", "group", "row", "Noise"),
    "shuffled": plain("shuffled", "group", "row"),
    "icp": plain("icp", "group", "row", corpus="miracl"),
    "regions": plain("ahmad_fig5_table", "row", "group", "Coefficients", text=value),
    "context": plain("ahmad_context_table", "group", "row", "Stream"),
    "boundaries": plain("boundaries", "group", "row", text=lambda row: f"{row['value']:.0f}"),
    "reencoding": reencoding,
}


def filled(page: str) -> str:
    return re.sub(
        r"(?m)^<!-- table: ([\w-]+) -->\n(\n(\|.*\n)+)?",
        lambda m: f"<!-- table: {m[1]} -->\n\n{TABLES[m[1]]()}",
        page,
    )


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text("utf-8")), "utf-8", newline="\n")
