"""The charts that several figures share, drawn by seaborn. Their intervals are ours, never its bootstrap.

They take measurements: rows with a `value`, the ends `low` and `high` of its interval, and columns of labels.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.text import Text

from chavf_lib.report.plots import BLUE, COLOURS, WIDTH

MARKERS = "osD^vP<X>*h"
LINE = {"linewidth": 1.5, "solid_capstyle": "butt"}  # of an interval, which must not overshoot its ends
SHARE = {"label": "share of the row (%)", "shrink": 0.7, "ticks": [0, 5, 10, 25, 50, 100], "format": "%g"}


def styles(names: Sequence[Any]) -> dict[str, Any]:
    """Give seaborn's arguments for a colour and a marker to each name, the same in every panel."""
    return {
        "palette": dict(zip(names, cycle(COLOURS))),
        "markers": dict(zip(names, cycle(MARKERS))),
        "hue_order": names,
        "style_order": names,
    }


def share_legend(figure: Figure, place: str, **options: Any) -> None:
    """Replace the panels' legends by one for the figure, such as at "upper center" or "right center"."""
    entries: dict[str, Any] = {}
    for axis in figure.axes:
        if legend := axis.get_legend():
            entries |= dict(zip(map(Text.get_text, legend.texts), legend.legend_handles, strict=True))
            legend.remove()
    options |= {"loc": f"outside {place}", "ncols": len(entries) if place.startswith("upper") else 1}
    figure.legend(entries.values(), entries, **options)


def curves(axis: Axes, rows: pd.DataFrame, x: str, names: Sequence[str], legend: bool = True) -> None:
    """Draw against the column `x` a curve, in its band, for each of the `names` in the column `row`."""
    look = {"dashes": False, "ms": 4.5, "mew": 0, "lw": 1.2, "err_kws": {"alpha": 0.12, "lw": 0}}
    look |= {"hue": "row", "style": "row", "legend": legend, **styles(names)}
    sns.lineplot(**_intervals(rows), x=x, y="score", **look, ax=axis)


def bars(axis: Axes, rows: pd.DataFrame, **options: Any) -> None:
    """Draw a bar, with its interval, for each name in the column `row`."""
    look = {"saturation": 1, "err_kws": LINE | {"color": "black", "linewidth": 1}}
    sns.barplot(**_intervals(rows), x="row", y="score", **look, **options, ax=axis)
    axis.set_xlabel("")


def dots(axis: Axes, rows: pd.DataFrame, order: Sequence[str], **options: Any) -> None:
    """Draw a dot, on its level interval, for each name in the column `row`, from the top in `order`."""
    look = {"color": BLUE, "linestyle": "none", "markersize": 3, "err_kws": LINE} | options
    sns.pointplot(**_intervals(rows), x="score", y="row", order=order, **look, ax=axis)
    axis.set_ylabel("")


def confusion_matrix(shares: pd.DataFrame, *, numbers: bool) -> Figure:
    """Draw the percentage of each row that was read as each column. With `numbers`, print those from 5 up."""
    figure, axis = plt.subplots(figsize=(0.75 * WIDTH, 5.6))
    labels = shares.map(lambda share: f"{share:.0f}" if share >= 5 else "") if numbers else None
    look = {"cmap": "Blues", "norm": PowerNorm(0.5, 0, 100), "cbar_kws": SHARE, "annot_kws": {"size": 7}}
    sns.heatmap(shares, annot=labels, fmt="", square=True, xticklabels=1, yticklabels=1, **look, ax=axis)
    longest = max(map(len, shares.columns))
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if numbers else {"rotation": 90}
    plt.setp(axis.get_xticklabels(), parse_math=False, **(slant if longest > 1 else {"rotation": 0}))
    plt.setp(axis.get_yticklabels(), parse_math=False, rotation=0)
    axis.set(xlabel="read", ylabel="said")
    return figure


def _intervals(rows: pd.DataFrame) -> dict[str, Any]:
    """Hand seaborn a value and its interval's ends as three scores, of which it draws median and range."""
    scores = rows.melt(rows.columns.difference(["low", "value", "high"]), value_name="score")
    return {"data": scores, "estimator": "median", "errorbar": ("pi", 100)}
