"""Pictures of HMMs."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from chavf_lib.features import HMM_RATE
from chavf_lib.hmm import Alignment, HmmSet, Training
from chavf_lib.report.plots import BLUE, GREY, ORANGE, WIDTH


def chain(stay: Sequence[float], means: Sequence[float]) -> Figure:
    """A left-to-right HMM with one Gaussian a state."""
    figure, axis = plt.subplots(figsize=(0.7 * WIDTH, 1.7))
    arrow: dict[str, Any] = {"arrowstyle": "->", "mutation_scale": 12, "color": GREY}
    axis.add_patch(FancyArrowPatch((-0.6, 0), (-0.22, 0), **arrow))
    for x, (probability, mean) in enumerate(zip(stay, means, strict=True)):
        axis.add_patch(Circle((x, 0), 0.22, fc=BLUE + "22", ec=BLUE))
        axis.add_patch(FancyArrowPatch((x + 0.22, 0), (x + 0.78, 0), **arrow))
        axis.add_patch(
            FancyArrowPatch((x - 0.12, 0.18), (x + 0.12, 0.18), connectionstyle="arc3,rad=-1.8", **arrow)
        )
        axis.text(x, 0, f"mean\n{mean:g}", ha="center", va="center")
        axis.text(x, 0.45, f"stay {probability:g}", ha="center")
        axis.text(x + 0.5, 0.05, f"{1 - probability:g}", ha="center")
    axis.set(aspect="equal", xlim=(-0.65, len(stay) - 0.1), ylim=(-0.26, 0.58))
    axis.set_axis_off()
    return figure


def small_trellis(
    frames: np.ndarray, means: np.ndarray, deltas: np.ndarray, came_from: Sequence[np.ndarray], length: int
) -> Figure:
    """Viterbi's (T, S) probabilities for the first T of `length` frames, and each cell's best source."""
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


def opinions(words: Sequence[str], first: np.ndarray, second: np.ndarray) -> Figure:
    """Two streams' log scores of some words, joined at every weight."""
    figure, axis = plt.subplots(figsize=(0.6 * WIDTH, 2.5))
    for word, *ends, style in zip(words, second, first, cycle(["-", "--"]), strict=False):
        axis.plot([0, 1], ends, style, label=word)
    axis.set(xlabel="weight of the first stream", ylabel="log score (nats)", xlim=(0, 1))
    axis.legend()
    return figure


def learning(training: Training) -> Figure:
    sizes, likelihoods = np.array(training.history).T
    figure, axis = plt.subplots(figsize=(0.6 * WIDTH, 2.5))
    for size, marker in zip(np.unique(sizes), "osD^v", strict=False):
        passes = np.flatnonzero(sizes == size)
        axis.plot(passes + 1, likelihoods[passes], marker=marker, label=f"up to {size:g} Gaussian(s) a state")
    axis.set(
        xlabel="pass of Baum-Welch", ylabel="log-likelihood a frame (nats)", xticks=range(1, len(sizes) + 1)
    )
    axis.legend()
    return figure


def trellis(hmms: HmmSet, features: np.ndarray, path: Alignment) -> Figure:
    """The scores of the states that a path goes through, in its order, and the path."""
    states: list[int] = []
    rows, middles = [], []
    for start, end, unit in path.segments:
        middles.append(len(states) + len(hmms.units[unit]) / 2)
        rows += [len(states) + hmms.units[unit].index(int(state)) for state in path.states[start:end]]
        states += hmms.units[unit]
    scores = hmms.scores(features)
    figure, axis = plt.subplots(figsize=(WIDTH, 3.6))
    extent = 0, len(features) / HMM_RATE, 0, len(states)
    relative = (scores[:, states] - scores.max(axis=1, keepdims=True)).T
    image = axis.imshow(relative, "Blues", origin="lower", aspect="auto", extent=extent, vmin=-25)
    axis.plot((np.arange(len(rows)) + 0.5) / HMM_RATE, np.add(rows, 0.5), color=ORANGE, lw=2)
    axis.set(xlabel="time (s)", yticks=middles, yticklabels=[segment.unit for segment in path.segments])
    figure.colorbar(image, label="log score less the frame's best (nats)", extend="min")
    return figure
