"""Pictures of mutual information."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chavf_lib.experiments import Relevance
from chavf_lib.features.lbp import PLANES
from chavf_lib.features.lbp_kernel import BINS
from chavf_lib.reduction import MutualInfoSelector
from chavf_lib.report.plots import BLOCKS, BLUE, COLOURS, GREY, ORANGE, WIDTH, empty_panel

BITS = "information (bits)"


def overlaps(features: Sequence[np.ndarray], classes: np.ndarray, names: Sequence[str]) -> Figure:
    """Each feature's histogram in two classes, under its information about them."""
    figure, axes = plt.subplots(1, len(features), figsize=(WIDTH, 2.1))
    for axis, values in zip(axes, features, strict=True):
        _histograms(axis, values, classes, names)
        bits = MutualInfoSelector("mmi").fit(values[:, None], classes).relevance_[0]
        axis.set(title=f"{bits:.2f} bits", xlabel="the feature's value")
    figure.legend(*axis.get_legend_handles_labels(), loc="outside right center")
    return figure


def select_or_project(points: np.ndarray, classes: np.ndarray, projected: np.ndarray) -> Figure:
    """(N, 2) points of two classes, their first column, and a projection of them."""
    figure, (both, selected, mixed) = plt.subplots(1, 3, figsize=(WIDTH, 2.6))
    names = "one class", "the other"
    for kind, marker in enumerate("o^"):
        both.plot(*points[classes == kind].T, marker, ms=3, mew=0, label=names[kind])
    both.set(title="both columns", xlabel="column 0", ylabel="column 1")
    both.legend(markerscale=2, handletextpad=0)
    _histograms(selected, points[:, 0], classes, names)
    _histograms(mixed, projected, classes, names)
    selected.set(title="selected", xlabel="column 0")
    mixed.set(title="projected by LDA", xlabel="a mix of both columns")
    return figure


def selection(names: Sequence[str], relevance: np.ndarray, chosen: list[int], penalty: np.ndarray) -> Figure:
    """The step at which a selector takes the last of `chosen`."""
    figure, axis = plt.subplots(figsize=(0.8 * WIDTH, 2.8))
    *earlier, latest = chosen
    left, score = np.setdiff1d(range(len(names)), earlier), relevance - penalty
    axis.bar(left, score[left], color=BLUE, label="score")
    axis.bar(left, penalty[left], bottom=score[left], fc="none", ec=ORANGE, hatch="///", label="penalty")
    axis.bar(earlier, relevance[earlier], color="0.88")
    for place, column in enumerate(chosen, 1):
        words, colour = ("chosen now", "black") if column == latest else (f"step {place}", GREY)
        axis.text(column, relevance[column] + 0.02, words, ha="center", color=colour)
    axis.set(xticks=range(len(names)), xticklabels=names, xlabel="column", ylabel=BITS)
    axis.set_ylim(min(0, *score[left]), 1.15 * relevance.max())
    axis.legend()
    return figure


def by_component(dct: Relevance, lbp: Relevance) -> Figure:
    """Sui et al.'s Fig. 6."""
    figure, axes = plt.subplots(2, 2, figsize=(WIDTH, 5.4), sharey="row")
    for stream, (name, (top, bottom)) in enumerate(zip(("gray", "depth"), axes.T, strict=True)):
        top.set_title(f"({'ab'[stream]}) DCT, {name}")
        bottom.set_title(f"({'cd'[stream]}) LBP-TOP, {name}")
        if stream == len(dct.bits):
            empty_panel(top, "needs depth")
            empty_panel(bottom, "needs depth")
            break
        places = np.arange(dct.bits.shape[1])
        _components(top, dct, stream, places // (len(places) // 3), ("static", "delta", "delta-delta"), 4)
        top.set_xlabel("component")
        places = np.arange(lbp.bits.shape[1])
        _components(bottom, lbp, stream, places // BINS % len(PLANES), PLANES, 2)
        bottom.set_xticks((np.arange(len(BLOCKS)) + 0.5) * len(PLANES) * BINS, BLOCKS)
        bottom.set_xlabel("block (I to V are the upper row)")
    for axis in axes[:, 0]:
        axis.set(ylabel=BITS, ylim=(0, 1.15 * axis.get_ylim()[1]))
        axis.legend(ncols=4, loc="upper right", columnspacing=0.8, handletextpad=0.1, markerscale=1.6)
    return figure


def by_block(bits: np.ndarray) -> Figure:
    """(2, 5, 3, 59) bits as a picture of the mouth for each plane."""
    means = bits.mean(axis=3)
    figure, axes = plt.subplots(1, len(PLANES), figsize=(WIDTH, 2.7))
    for axis, name, plane in zip(axes, PLANES, np.moveaxis(means, 2, 0), strict=True):
        image = axis.imshow(plane, cmap="Blues", vmin=0, vmax=1.5 * means.max(), extent=(0, 50, 50, 0))
        for (row, column), value in np.ndenumerate(plane):
            axis.text(10 * column + 5, 25 * row + 12.5, f"{value:.2f}", ha="center", va="center")
        axis.set(title=f"{name} plane", xticks=[], yticks=[], frame_on=False)
    figure.colorbar(image, ax=axes, label=BITS, shrink=0.8)
    return figure


def bias(table: pd.DataFrame) -> Figure:
    """Each column of estimates against the number of frames in the index."""
    figure, axis = plt.subplots(figsize=(0.7 * WIDTH, 3))
    for (name, column), marker in zip(table.items(), "osD", strict=False):
        axis.semilogx(column, marker=marker, label=name)
    axis.set(xlabel="frames", ylabel="estimate (bits); the truth is 0", ylim=(0, None))
    figure.legend(loc="outside right center")
    return figure


def _histograms(axis: Axes, values: np.ndarray, classes: np.ndarray, names: Sequence[str]) -> None:
    edges = np.histogram_bin_edges(values, 40).tolist()
    axis.hist(values[classes == 0], edges, color=BLUE, alpha=0.5, label=names[0])
    axis.hist(values[classes == 1], edges, color=ORANGE, histtype="step", lw=1.5, label=names[1])
    axis.set_ylabel("frames")


def _components(
    axis: Axes, found: Relevance, stream: int, kinds: np.ndarray, names: tuple[str, ...], size: float
) -> None:
    for kind, name in enumerate(names):
        places = np.flatnonzero(kinds == kind)
        axis.plot(
            places, found.bits[stream, places], "os^"[kind], ms=size, mew=0, c=COLOURS[kind], label=name
        )
    axis.plot(found.shuffled[stream], "o", ms=size / 1.5, mew=0, color="0.65", label="shuffled", zorder=1)
