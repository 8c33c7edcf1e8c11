"""Pictures of Ahmad et al.'s mouth box, transforms and regions, and of phone scores."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from chavf_lib.experiments.confusions import NOTHING, visemes
from chavf_lib.mouth.box import MouthBox
from chavf_lib.report.plots import BLUE, GOLD, ORANGE, SKY, WIDTH, charts, picture

ACCURACY = "phone accuracy (%)"


def boxes(image: np.ndarray, placed: Mapping[str, MouthBox]) -> Figure:
    """Draw the same frame with each box, above the crop that it gives."""
    figure, axes = plt.subplots(2, len(placed), figsize=(WIDTH, 3.7), height_ratios=(2, 1))
    for (above, below), (title, box) in zip(axes.T, placed.items(), strict=True):
        picture(above, image, title)
        above.add_patch(Rectangle(box[:2], box.width, box.height, fill=False, color=SKY, lw=1.5))
        picture(below, box.cut(image))
    return figure


def decompositions(crop: np.ndarray, transforms: Mapping[str, Callable[..., np.ndarray]]) -> Figure:
    """Draw a crop, and the size of its coefficients under each transform, with the four regions marked."""
    figure, axes = plt.subplots(1, 1 + len(transforms), figsize=(WIDTH, 2.9))
    picture(axes[0], crop, "the mouth")
    side = len(crop) // 4
    for axis, (name, transform) in zip(axes[1:], transforms.items(), strict=True):
        image = picture(axis, np.log10(np.abs(transform(crop[None])[0]) + 0.1), name, "Blues")
        image.set_clim(-1, 3)
        for corner in np.arange(4) * side - 0.5:
            axis.add_patch(Rectangle((corner, corner), side, side, fill=False, color=ORANGE, clip_on=False))
    figure.colorbar(image, ax=axes, label="log10 of a coefficient's size", extend="both", shrink=0.9)
    return figure


def regions(crop: np.ndarray, transforms: Mapping[str, Callable[..., np.ndarray]]) -> Figure:
    """Show where the regions lie, and the part of a crop that each holds, each on its own scale."""
    size, side = len(crop), len(crop) // 4
    figure = plt.figure(figsize=(WIDTH, 3.3))
    grid = figure.add_gridspec(len(transforms), 5, width_ratios=(2, 1, 1, 1, 1))
    chart = figure.add_subplot(grid[:, 0])
    numbers = np.kron(np.diag([1, 2, 3, 4]), np.ones((side, side)))
    chart.imshow(numbers > 0, "Blues", vmax=4, extent=(0, size, size, 0))
    ticks = range(0, size + 1, side)
    chart.set(xticks=ticks, yticks=ticks, xlabel="column of the transform", ylabel="row")
    chart.grid()
    for row, (name, transform) in enumerate(transforms.items()):
        coefficients = transform(crop[None])[0]
        # The transform is orthonormal, so its inverse is its transpose, which single pixels spell out.
        kept = [np.where(numbers == number, coefficients, 0) for number in (1, 2, 3, 4)]
        impulses = (np.eye(size, size * size, y * size).reshape(-1, size, size) for y in range(size))
        parts = np.array([np.tensordot(transform(line), kept, ((1, 2), (1, 2))) for line in impulses])
        for place in range(4):
            share = np.sum(kept[place] ** 2) / np.sum(coefficients**2)
            title = f"{name} R{place + 1}: {10 * np.log10(share + 1e-15):z.0f} dB"
            picture(figure.add_subplot(grid[row, 1 + place]), parts[..., place], title)
            chart.text((place + 0.5) * side, (place + 0.5) * side, f"R{place + 1}", ha="center", va="center")
    return figure


def bars(rows: pd.DataFrame) -> Figure:
    """Draw a bar for each transform in each condition, and a diamond for the same with monophones."""
    figure, axis = plt.subplots(figsize=(WIDTH, 3.3))
    rows = rows.assign(row=rows["row"].str.replace(" ", "\n"))
    tied = rows["group"].str.endswith("triphones")
    charts.bars(axis, rows[tied], hue="group", palette=[BLUE, GOLD], gap=0.05)
    look = {"palette": ["white"] * 2, "edgecolor": "black", "linewidth": 1, "jitter": 0, "legend": False}
    sns.stripplot(rows[~tied], x="row", y="value", hue="group", dodge=True, marker="D", s=4, **look, ax=axis)
    axis.plot([], "D", ms=4, mfc="white", mec="black", label="with monophones")
    axis.set(xlabel="", ylabel=ACCURACY)
    axis.legend()
    charts.share_legend(figure, "upper center")
    return figure


def by_phone(rows: pd.DataFrame) -> Figure:
    """Draw the share of each phone that was read correctly, the best first."""
    figure, axis = plt.subplots(figsize=(WIDTH, 2.4))
    charts.bars(axis, rows.sort_values("value", ascending=False), color=SKY)
    axis.set(ylabel="read correctly (%)", ylim=(0, 100))
    return figure


def confusion(counts: pd.DataFrame) -> Figure:
    """Draw what each phone was read as, in the order of its viseme, with a box round each viseme."""
    groups = visemes(counts)
    order = [phone for group in groups for phone in group]
    shares = 100 * counts.div(counts.sum(axis=1), axis=0)
    shares = shares.reindex(index=order, columns=[*order, NOTHING], fill_value=0)
    figure = charts.confusion_matrix(shares.rename(columns={NOTHING: "deleted"}), numbers=False)
    for group in groups:
        corner, side = (order.index(group[0]),) * 2, len(group)
        figure.axes[0].add_patch(Rectangle(corner, side, side, fill=False, ec=ORANGE, lw=1.5, clip_on=False))
    return figure
