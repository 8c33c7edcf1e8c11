"""Pictures that explain an idea on one frame or on made-up numbers, in the order of the lessons."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from chavf_lib.recognition import pool
from chavf_lib.reduction import MutualInfoSelector
from chavf_lib.report.plots import BITS, BLUE, GOLD, GREY, ORANGE, WIDTH, charts, picture


def spectrum(coefficients: np.ndarray, kept: np.ndarray) -> Figure:
    """Draw the low frequencies of one frame's DCT, with the (count, 2) kept ones numbered."""
    figure, axis = plt.subplots(figsize=(4.8, 3.6))
    size = kept.max() + 3
    numbers = np.full((size, size), "", object)
    numbers[*kept.T] = range(1, len(kept) + 1)
    look = {"annot_kws": {"size": 8}, "cbar_kws": {"label": "log10 of the coefficient's size"}}
    sizes = np.log10(np.abs(coefficients[:size, :size]) + 1)
    sns.heatmap(sizes, vmax=4.5, cmap="Blues", annot=numbers, fmt="", square=True, **look, ax=axis)
    axis.set(xlabel="horizontal frequency", ylabel="vertical frequency")
    axis.tick_params(rotation=0)
    return figure


def reconstruction(frame: np.ndarray, kept: np.ndarray, rebuilt: np.ndarray) -> Figure:
    """Draw a frame, the (count, 2) places of the coefficients that are kept, their picture, and its error."""
    figure, axes = plt.subplots(1, 4, figsize=(WIDTH, 2.6), layout="compressed")
    mask, error = np.zeros(frame.shape), frame - rebuilt
    mask[*kept.T] = 1
    picture(axes[0], frame, "the frame")
    axes[1].imshow(mask, "Blues", vmin=0, vmax=1)
    axes[1].set(title=f"{len(kept)} kept", xlabel="horizontal frequency", ylabel="vertical frequency")
    picture(axes[2], rebuilt, "rebuilt from them").set_clim(frame.min(), frame.max())
    image = picture(axes[3], error, f"lost: RMS {np.sqrt(np.mean(error**2)):.1f}", "RdBu_r")
    image.set_clim(-60, 60)
    figure.colorbar(image, label="gray levels")
    return figure


def neighbourhood(
    image: np.ndarray, centre: tuple[int, int], radius: int, values: np.ndarray, bits: np.ndarray, title: str
) -> Figure:
    """Draw the 8 neighbours of the pixel (y, x), anticlockwise from the right, with their levels and bits."""
    figure, (whole, near, levels) = plt.subplots(1, 3, figsize=(WIDTH, 2.9), width_ratios=[1, 1, 1.3])
    (y, x), angles, reach = centre, np.arange(8) * np.pi / 4, 1.5 * radius + 0.5
    picture(whole, image, "the frame")
    whole.add_patch(Circle((x, y), radius, fill=False, ec=GOLD, lw=2))
    picture(near, image, title)
    near.plot(x, y, "+", color=GOLD, ms=12, mew=2)
    for angle, bit in zip(angles, bits, strict=True):
        disc = {"boxstyle": "circle", "fc": BLUE if bit else "white", "ec": BLUE}
        place = x + radius * np.cos(angle), y - radius * np.sin(angle)
        near.annotate(f"{bit:d}", place, ha="center", va="center", c="white" if bit else "black", bbox=disc)
    near.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach))
    levels.bar(list("→↗↑↖←↙↓↘"), values, color=np.where(bits, BLUE, "white"), ec=BLUE)
    levels.axhline(image[y, x], color=GOLD, lw=2)
    levels.set(title="the line is the centre's level", xlabel="neighbour", ylabel="gray level", ylim=(0, 255))
    return figure


def small_trellis(
    frames: np.ndarray, means: np.ndarray, deltas: np.ndarray, came_from: Sequence[np.ndarray], length: int
) -> Figure:
    """Draw Viterbi's (T, S) probabilities for the first T of `length` frames, and each cell's source."""
    figure, axis = plt.subplots(figsize=(0.8 * WIDTH, 2.7))
    path = [len(means) - 1 if len(frames) == length else int(deltas[-1].argmax())]
    for sources in reversed(came_from):
        path.insert(0, sources[path[0]])
    axis.plot(path, color=ORANGE, lw=5)
    for t, state in zip(*np.nonzero(deltas), strict=True):
        if t:
            axis.plot([t - 1, t], [came_from[t - 1][state], state], color=GREY, lw=1)
        cell = {"boxstyle": "round,pad=0.45", "fc": "white", "ec": ORANGE if state == path[t] else BLUE}
        axis.text(t, state, f"{np.log(deltas[t, state]):.1f}", ha="center", va="center", bbox=cell)
    axis.set_xticks(range(length), [*(f"{frame:g}" for frame in frames), *"?" * (length - len(frames))])
    axis.set_yticks(range(len(means)), [f"state {j}, mean {mean:g}" for j, mean in enumerate(means)])
    axis.set(xlabel="each frame's value, in order", xlim=(-0.5, length - 0.5), ylim=(-0.4, len(means) - 0.6))
    return figure


def overlaps(features: Sequence[np.ndarray], classes: np.ndarray, names: Sequence[str]) -> Figure:
    """Draw each feature's histogram in two classes, under its information about them."""
    figure, axes = plt.subplots(1, len(features), figsize=(WIDTH, 2.1))
    for axis, values in zip(axes, features, strict=True):
        _histograms(axis, values, np.take(names, classes))
        bits = MutualInfoSelector("mmi").fit(values[:, None], classes).relevance_[0]
        axis.set(title=f"{bits:.2f} bits", xlabel="the feature's value")
    charts.share_legend(figure, "right center")
    return figure


def bias(table: pd.DataFrame) -> Figure:
    """Draw each column of estimates against the number of frames in the index."""
    figure, axis = plt.subplots(figsize=(0.7 * WIDTH, 3))
    sns.lineplot(table, dashes=False, mew=0, **charts.styles(list(table)), ax=axis)
    axis.set(xscale="log", xlabel="frames", ylabel="estimate (bits); the truth is 0", ylim=(0, None))
    charts.share_legend(figure, "right center")
    return figure


def select_or_project(points: np.ndarray, classes: np.ndarray, projected: np.ndarray) -> Figure:
    """Draw (N, 2) points of two classes, their first column, and a projection of them."""
    figure, (both, selected, mixed) = plt.subplots(1, 3, figsize=(WIDTH, 2.6))
    kinds = np.take(["one class", "the other"], classes)
    look = {"hue": kinds, "style": kinds, "markers": ["o", "^"], "s": 10, "lw": 0}
    sns.scatterplot(x=points[:, 0], y=points[:, 1], **look, ax=both)
    both.set(title="both columns", xlabel="column 0", ylabel="column 1")
    both.legend(markerscale=2, handletextpad=0)
    _histograms(selected, points[:, 0], kinds, legend=False)
    _histograms(mixed, projected, kinds, legend=False)
    selected.set(title="selected", xlabel="column 0")
    mixed.set(title="projected by LDA", xlabel="a mix of both columns")
    return figure


def selection(names: Sequence[str], relevance: np.ndarray, chosen: list[int], penalty: np.ndarray) -> Figure:
    """Draw the step at which a selector takes the last of `chosen`."""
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


def opinions(words: Sequence[str], first: np.ndarray, second: np.ndarray) -> Figure:
    """Draw two streams' log scores of some words, joined at every weight."""
    figure, axis = plt.subplots(figsize=(0.6 * WIDTH, 2.5))
    sns.lineplot(dict(zip(words, np.transpose([second, first]), strict=True)), ax=axis)
    axis.set(xlabel="weight of the first stream", ylabel="log score (nats)", xlim=(0, 1))
    return figure


def pooling(tracks: Mapping[str, np.ndarray], segments: Sequence[int]) -> Figure:
    """Draw two (T, 1) tracks, and their means over each number of stretches."""
    figure, (whole, *axes) = plt.subplots(1, 1 + len(segments), figsize=(WIDTH, 2.2), sharey=True)
    for (name, track), style in zip(tracks.items(), ["-", "--"], strict=True):
        whole.plot(track, style, label=name)
        for axis, count in zip(axes, segments, strict=True):
            edges = np.linspace(0, len(track), count + 1)
            axis.stairs(pool(track, count), edges, baseline=None, ls=style, lw=2)
            axis.set(title=f"pooled in {count} segment{'s' * (count > 1)}", xlabel="frame")
    whole.set(title="every frame", xlabel="frame", ylabel="opening (0 is shut)")
    figure.legend(loc="outside right center")
    return figure


def alignment(first: np.ndarray, second: np.ndarray) -> Figure:
    """Draw two (T,) movements, and how alike each moment of one is to each of the other."""
    figure, (curves, grid) = plt.subplots(1, 2, figsize=(0.9 * WIDTH, 3), width_ratios=(3, 2))
    sns.lineplot({"first time": first, "second time": second}, markers=["o", "s"], dashes=False, ax=curves)
    curves.set(xlabel="frame", ylabel="opening (share of the widest)")
    shown = grid.imshow(np.exp(-20 * np.subtract.outer(first, second) ** 2), origin="lower")
    grid.plot([0, len(second) - 1], [0, len(first) - 1], "--", color="white", lw=1)
    grid.set(xlabel="frame of the second", ylabel="frame of the first")
    grid.locator_params(integer=True)
    figure.colorbar(shown, label="likeness")
    return figure


def _histograms(axis: Axes, values: np.ndarray, kinds: np.ndarray, legend: bool = True) -> None:
    sns.histplot(x=values, hue=kinds, bins=40, element="step", alpha=0.3, legend=legend, ax=axis)
    axis.set_ylabel("frames")
