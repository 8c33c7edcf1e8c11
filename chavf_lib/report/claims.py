"""The papers' claims, and the verdict that a paired difference gives on each."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from math import inf
from typing import NamedTuple

import pandas as pd

from chavf_lib.corpora import manifest
from chavf_lib.experiments import Estimate, Missing
from chavf_lib.report.recorded import recorded
from chavf_lib.report.tables import cell, settings

UNTESTED = "cannot be tested here"


class Claim(NamedTuple):
    """It holds if the whole interval of a difference lies between `least` and `most`."""

    text: str
    least: float = 0
    most: float = inf
    unit: str = "points"

    def verdict(self, low: float, high: float) -> str:
        """
        Examples
        --------
        >>> [Claim("A beats B").verdict(*interval) for interval in [(1, 4), (-1, 4), (-4, -1)]]
        ['holds', 'inconclusive', 'reversed']
        """
        if self.least < low and high < self.most:
            return "holds"
        return "reversed" if high < self.least or low > self.most else "inconclusive"

    def weakest(self, gains: Sequence[Estimate | Missing]) -> Estimate | Missing:
        """Of differences that must all hold, the one that decides the verdict."""
        measured = [gain for gain in gains if isinstance(gain, Estimate)]
        if len(measured) < len(gains):
            return next(gain for gain in gains if isinstance(gain, Missing))
        order = ["reversed", "inconclusive", "holds"]
        return min(measured, key=lambda gain: (order.index(self.verdict(gain.low, gain.high)), gain.value))


CLAIMS = {
    "1a": Claim("DCT: gray + depth beats gray"),
    "1b": Claim("LBP-TOP: gray + depth beats gray"),
    "1c": Claim("CHAVF on gray + depth beats LBP-TOP on gray"),
    "2a": Claim("DCT: depth is within 3 points of gray", -3, 3),
    "2b": Claim("DCT: more gray than depth components reach 0.3 bits", unit="components"),
    "3a": Claim("Gray: LBP-TOP beats DCT"),
    "3b": Claim("Depth: DCT beats LBP-TOP"),
    "4a": Claim("Gray: static DCT carries more information than its deltas", unit="bits"),
    "4b": Claim("Depth: static DCT carries more information than its deltas", unit="bits"),
    "5a": Claim("The XT and YT planes carry more information than XY", unit="bits"),
    "5b": Claim("The lower blocks carry more information than the upper", unit="bits"),
    "6a": Claim("Gray: 2x5 blocks beat 1x1"),
    "6b": Claim("Depth: 2x5 blocks beat 1x1"),
    "7a": Claim("Gray DCT: LDA beats all three selectors"),
    "7b": Claim("Depth DCT: LDA beats all three selectors"),
    "7c": Claim("Gray + depth DCT: LDA beats all three selectors"),
    "8a": Claim("LBP-TOP: mRMR beats MMI"),
    "8b": Claim("LBP-TOP: mRMR beats CMI"),
    "8c": Claim("LBP-TOP: LDA after mRMR helps"),
    "9a": Claim("LBP-TOP: mRMR + LDA beats direct LDA"),
    "9b": Claim("LBP-TOP: mRMR + LDA beats CCA of gray and depth"),
    "9c": Claim("CHAVF beats CHAVF using CCA"),
    "9d": Claim("LBP-TOP: mRMR + LDA beats plain LDA of all the features"),
    "10a": Claim("CHAVF beats its DCT branch"),
    "10b": Claim("CHAVF beats its LBP-TOP branch"),
    "10c": Claim("CHAVF beats multi-stream fusion of its branches"),
    "11a": Claim("SVM, average pooling: CHAVF beats LBP-TOP"),
    "11b": Claim("SVM, three time segments: CHAVF beats LBP-TOP"),
    "12a": Claim("Audio + video is at most 3 points under the better stream, at every SNR", -3),
    "12b": Claim("Audio + video beats both streams at 20 and 10 dB"),
    "12c": Claim("At 10 dB, audio + CHAVF beats audio + gray DCT"),
    "13a": Claim("Phones, by triphones: DCT beats DWT"),
    "13b": Claim("Phones, by monophones: DCT beats DWT"),
    "14a": Claim("Phones, by triphones: a whole region beats its high-energy coefficients"),
    "14b": Claim("Phones, by monophones: a whole region beats its high-energy coefficients"),
    "15a": Claim("Phones, by triphones: the better of R2 and R3 beats the lowest frequencies, R1"),
    "15b": Claim("Phones, by monophones: the better of R2 and R3 beats the lowest frequencies, R1"),
}


def verdicts(rows: pd.DataFrame) -> pd.DataFrame:
    """The claims among some measurements, each with its `verdict`. The simulator gives none."""
    found = rows[rows["item"] == "claims"].copy()
    found["verdict"] = [
        UNTESTED
        if pd.isna(row.value)
        else "simulated"
        if manifest()[row.corpus].simulated
        else CLAIMS[row.row].verdict(row.low, row.high)
        for row in found.itertuples()
    ]
    return found


def scorecard(measurements: pd.DataFrame | None = None, parts: Sequence[str] | None = None) -> str:
    """An HTML table of the verdicts on the recorded corpora, and in this run if its corpus is real."""
    real = verdicts(recorded())
    columns = {f"recorded: {name}": rows for name, rows in real.groupby("corpus")}
    if measurements is not None:
        for name, rows in verdicts(measurements).groupby("corpus"):
            if not manifest()[name].simulated:
                columns[f"this run: {name}"] = rows
    lines = ["".join(f"<th>{escape(title)}</th>" for title in ["", "claim", *columns])]
    for part in parts or CLAIMS:
        cells = (_cell(CLAIMS[part], rows[rows["row"] == part]) for rows in columns.values())
        lines.append(f'<td>{part}</td><td style="text-align:left">{CLAIMS[part].text}</td>{"".join(cells)}')
    notes = [
        "Under each verdict is the paired difference with its 95% interval, in points of accuracy unless a "
        "unit is given; where several must hold, the weakest. Claims 8 to 12 use gray alone on a corpus "
        "without depth. Claims 13 to 15 are Ahmad et al.'s, and are measured on the first fold(s) only. "
        "Intervals are not corrected for the number of claims. "
        f"A claim that needs what a corpus lacks {UNTESTED}.",
        *(f"Recorded on {line}" for line in settings(real)),
    ]
    body = "".join(f"<tr>{line}</tr>" for line in lines[1:])
    footer = "<br>".join(f"<small>{escape(note)}</small>" for note in notes)
    head = "" if parts else f"<p>{_tally(real)}</p>"
    return f"{head}<table><thead><tr>{lines[0]}</tr></thead><tbody>{body}</tbody></table><p>{footer}</p>"


def _tally(rows: pd.DataFrame) -> str:
    count = Counter(rows["verdict"])
    return (
        f"Over the recorded corpora, a claim <b>holds</b> {count['holds']} times, is <b>reversed</b> "
        f"{count['reversed']} times, and is <b>inconclusive</b> {count['inconclusive']} times."
    )


def _cell(claim: Claim, rows: pd.DataFrame) -> str:
    if rows.empty:
        return "<td></td>"
    row = rows.iloc[0]
    if row["verdict"] == UNTESTED:
        return f'<td style="opacity:.7" title="{UNTESTED}"><small>{escape(row["note"])}</small></td>'
    tint = {"holds": "#0072b233", "reversed": "#d55e0044"}.get(row["verdict"], "transparent")
    detail = cell(row, 3 if claim.unit == "bits" else 1, "+")
    unit = "" if claim.unit == "points" else f" {claim.unit}"
    return f'<td style="background:{tint}"><b>{row["verdict"]}</b><br><small>{detail}{unit}</small></td>'
