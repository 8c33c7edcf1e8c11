"""Tables that set a run's results beside the paper's and the recorded ones."""

import re
from html import escape
from typing import NamedTuple

import pandas as pd

from chavf_lib.experiments.experiment import describe
from chavf_lib.report.recorded import printed, recorded

LABELS = ["group", "row"]
INTERVAL = re.compile(r"(?<=\d) (\([-+\d.]+ to [-+\d.]+\))(?=</td>)")  # which goes under its value


class Layout(NamedTuple):
    group: str
    row: str
    quantity: str = "accuracy"
    digits: int = 1


LAYOUTS = {
    "sui_table4": Layout("modality", "blocks"),
    "sui_table5": Layout("modality", "feature"),
    "sui_table6": Layout("streams", "feature or weight"),
    "sui_table7": Layout("pooling", "feature"),
    "sui_table8": Layout("video feature", "SNR", "weight", 2),
    "sui_fig6_table": Layout("modality", "components", "bits", 3),
    "sui_fig10_table": Layout("SNR", "streams"),
    "ahmad_context_table": Layout("stream", "HMMs"),
    "ahmad_fig5_table": Layout("transform and HMMs", "coefficients"),
    "ahmad_noise_table": Layout("SNR", "streams"),
    "plus_table": Layout("task and folds", "rung"),
    "plus_gain_table": Layout("task and folds", "rung", "gain"),
    "plus_weight_table": Layout("noise", "weight of the sound"),
}


def comparison(item: str, run: pd.DataFrame | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table as text to read, and as numbers to compute with. `run` holds this run's measurements."""
    paper, real = printed().query("item == @item"), recorded(item)
    sources = dict(list(real.groupby("corpus")))
    sources = {f"recorded: {name}": rows for name, rows in sources.items() if rows["value"].notna().any()}
    keys = pd.concat([run, *sources.values(), paper])[LABELS].drop_duplicates()
    keys = keys.sort_values("group", key=lambda group: group.factorize()[0], kind="stable")
    keys = keys.reset_index(drop=True)

    def beside(rows: pd.DataFrame) -> pd.DataFrame:
        return keys.merge(rows, how="left")

    *headings, quantity, digits = LAYOUTS.get(item, Layout("group", "row"))
    text = keys.set_axis(headings, axis=1)
    numbers, paper = text.copy(), beside(paper)
    if run is not None:
        ours = beside(run)
        if paper["dimension"].notna().any():
            text["dimension"] = ours["dimension"].fillna(paper["dimension"]).map(_plain)
        numbers[["dimension", quantity, "low", "high"]] = ours[["dimension", "value", "low", "high"]]
        numbers["note"], numbers["corpus"] = ours["note"], run["corpus"].iloc[0]
    if paper["value"].notna().any():
        text["paper"], numbers["paper"] = paper["value"].map(_plain), paper["value"]
    if run is not None:
        text[f"this run: {run['corpus'].iloc[0]}"] = [cell(row, digits) for _, row in ours.iterrows()]
    for title, rows in sources.items():
        text[title] = [cell(row, digits) for _, row in beside(rows).iterrows()]
        name = title.replace(": ", "_")
        numbers[[name, f"{name}_low", f"{name}_high"]] = beside(rows)[["value", "low", "high"]]
    return text, numbers.round(digits + 1)


def cell(row: pd.Series, digits: int = 1, sign: str = "") -> str:
    """A value with its interval, or the reason that there is none."""
    if pd.isna(row["value"]):
        return "" if pd.isna(row["note"]) else row["note"]
    value, low, high = (f"{row[name]:{sign}z.{digits}f}" for name in ("value", "low", "high"))
    return value if pd.isna(row["low"]) else f"{value} ({low} to {high})"


def settings(rows: pd.DataFrame) -> list[str]:
    """For each corpus among the measurements, what they were made on."""
    firsts = rows[rows["value"].notna()].drop_duplicates("corpus")
    return [describe(row) for row in firsts.to_dict("records")]


def as_html(text: pd.DataFrame, footnotes: list[str] | None = None) -> str:
    """An escaped table, in which a first cell that repeats the one above it is left blank."""
    shown, first = text.astype(str), text.columns[0]
    shown[first] = shown[first].mask(shown[first] == shown[first].shift(), "")
    notes = "".join(f"<small>{escape(note)}</small><br>" for note in footnotes or [])
    table = shown.to_html(index=False, border=0, justify="left")
    table = INTERVAL.sub(r'<br><small style="white-space:nowrap;opacity:.75"> \1</small>', table)
    return table + (notes and f"<p>{notes}</p>")


def as_latex(text: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package."""
    style = text.astype(str).style.hide().format(escape="latex").format_index(escape="latex", axis=1)
    return style.to_latex(hrules=True)


def recorded_notes(item: str) -> list[str]:
    return [f"Recorded on {line}" for line in settings(recorded(item))]


def recorded_tables() -> dict[str, str]:
    """Each table that has recorded results, as HTML."""
    present = set(recorded().dropna(subset="value")["item"])
    return {item: as_html(comparison(item)[0], recorded_notes(item)) for item in LAYOUTS if item in present}


def _plain(number: float) -> str:
    return "" if pd.isna(number) else f"{number:g}"
