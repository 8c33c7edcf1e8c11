"""Pictures of Ahmad et al.'s mouth box, transforms and regions, and of phone scores."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from chavf_lib.experiments.confusions import NOTHING, visemes
from chavf_lib.mouth.box import MouthBox
from chavf_lib.report.plots import BLUE, GOLD, ORANGE, SKY, WIDTH, picture

ACCURACY = "phone accuracy (%)"


def boxes(image: np.ndarray, placed: Mapping[str, MouthBox]) -> Figure:
    """The same frame with each box, above the crop that it gives."""
    figure, axes = plt.subplots(2, len(placed), figsize=(WIDTH, 3.7), height_ratios=(2, 1))
    for (above, below), (title, box) in zip(axes.T, placed.items(), strict=True):
        picture(above, image, title)
        above.add_patch(Rectangle(box[:2], box.width, box.height, fill=False, color=SKY, lw=1.5))
        picture(below, box.cut(image))
    return figure


def decompositions(crop: np.ndarray, transforms: Mapping[str, Callable[..., np.ndarray]]) -> Figure:
    """A crop, and the size of its coefficients under each transform, with the four regions marked."""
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
    """Where the regions lie, and the part of a crop that each holds, each on its own scale."""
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
    """A bar for each transform in each condition, and a diamond for the same with monophones."""
    figure, axis = plt.subplots(figsize=(WIDTH, 3.3))
    for shift, name, colour in (-0.2, "DCT", BLUE), (0.2, "DWT", GOLD):
        tied, plain = (rows[rows["group"] == f"{name}, {kind}"] for kind in ("triphones", "monophones"))
        places = np.arange(len(tied)) + shift
        axis.bar(places, tied["value"], 0.38, color=colour, label=f"{name}, triphones")
        axis.vlines(places, tied["low"], tied["high"], color="black", lw=1)
        label = "with monophones" if shift > 0 else None
        axis.plot(places, plain["value"], "D", ms=4, mfc="white", mec="black", label=label)
    axis.set_xticks(range(len(tied)), tied["row"].str.replace(" ", "\n"))
    axis.set_ylabel(ACCURACY)
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def by_phone(rows: pd.DataFrame) -> Figure:
    """The share of each phone that was read correctly, the best first."""
    rows = rows.sort_values("value", ascending=False)
    figure, axis = plt.subplots(figsize=(WIDTH, 2.4))
    axis.bar(rows["row"], rows["value"], color=SKY)
    axis.vlines(rows["row"], rows["low"], rows["high"], color="black", lw=1)
    axis.set(ylabel="read correctly (%)", ylim=(0, 100), xmargin=0.01)
    return figure


def confusion(counts: pd.DataFrame) -> Figure:
    """What each phone was read as, in the order of its viseme, with a box round each viseme."""
    groups = visemes(counts)
    order = [phone for group in groups for phone in group]
    shown = counts.reindex(index=order, columns=[*order, NOTHING], fill_value=0)
    figure, axis = plt.subplots(figsize=(6.8, 5.8))
    image = axis.imshow(
        100 * shown.div(counts.sum(axis=1)[order], axis=0), "Blues", norm=PowerNorm(0.5, 0, 100)
    )
    for end, size in zip(np.cumsum(sizes := [len(group) for group in groups]), sizes, strict=True):
        axis.add_patch(Rectangle((end - size - 0.5,) * 2, size, size, fill=False, color=ORANGE, lw=1.5))
    axis.set_xticks(range(len(order) + 1), [*order, "deleted"], rotation=90, size=8)
    axis.set_yticks(range(len(order)), order, size=8)
    axis.set(xlabel="read", ylabel="said")
    figure.colorbar(
        image, label="share of the row (%)", shrink=0.7, ticks=[0, 5, 10, 25, 50, 100], format="%g"
    )
    return figure
