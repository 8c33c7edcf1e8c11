"""Pictures of the steps from the paper's method to `plus`."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from chavf_lib.report.plots import BLUE, GREY, ORANGE, WIDTH


def alignment(first: np.ndarray, second: np.ndarray) -> Figure:
    """Two (T,) movements, and how alike each moment of one is to each of the other."""
    figure, (curves, grid) = plt.subplots(1, 2, figsize=(0.9 * WIDTH, 3), width_ratios=(3, 2))
    curves.plot(first, "o-", ms=4, color=BLUE, label="first time")
    curves.plot(second, "s-", ms=4, color=ORANGE, label="second time")
    curves.set(xlabel="frame", ylabel="opening (share of the widest)")
    curves.legend()
    shown = grid.imshow(np.exp(-20 * np.subtract.outer(first, second) ** 2), origin="lower")
    grid.plot([0, len(second) - 1], [0, len(first) - 1], "--", color="white", lw=1)
    grid.set(xlabel="frame of the second", ylabel="frame of the first")
    grid.locator_params(integer=True)
    figure.colorbar(shown, label="likeness")
    return figure


def gains(rows: pd.DataFrame) -> Figure:
    """Each rung's gain over the one before, with a panel for each corpus and protocol."""
    panels = list(rows.groupby(["corpus", "group"], sort=False))
    names = list(dict.fromkeys(rows["row"]))
    size = WIDTH, 1.2 + 0.35 * len(names)
    figure, axes = plt.subplots(1, len(panels), figsize=size, sharey=True, squeeze=False)
    for axis, ((corpus, group), part) in zip(axes[0], panels, strict=True):
        places = part["row"].map(names.index)
        axis.axvline(0, color=GREY, lw=0.8)
        axis.hlines(places, part["low"], part["high"], color=BLUE)
        axis.plot(part["value"], places, "o", ms=5, color=BLUE)
        axis.set(title=f"{corpus}\n{group}", xlabel="gain (points)", ylim=(len(names) - 0.5, -0.5))
        axis.set_yticks(range(len(names)), names)
    return figure
