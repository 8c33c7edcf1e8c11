"""Pictures of HMMs."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from chavf_lib.features import HMM_RATE
from chavf_lib.hmm import Alignment, HmmSet, Training
from chavf_lib.report.plots import BLUE, GREY, ORANGE, WIDTH, charts


def chain(stay: Sequence[float], means: Sequence[float]) -> Figure:
    """Draw a left-to-right HMM with one Gaussian a state."""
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


def learning(training: Training) -> Figure:
    """Draw the log-likelihood of the training data at each pass of Baum-Welch."""
    sizes, likelihoods = np.array(training.history).T
    passes, labels = range(1, len(sizes) + 1), [f"up to {size:g} Gaussian(s) a state" for size in sizes]
    figure, axis = plt.subplots(figsize=(0.6 * WIDTH, 2.5))
    look = charts.styles(list(dict.fromkeys(labels)))
    sns.lineplot(x=passes, y=likelihoods, hue=labels, style=labels, dashes=False, mew=0, **look, ax=axis)
    axis.set(xlabel="pass of Baum-Welch", ylabel="log-likelihood a frame (nats)", xticks=passes)
    return figure


def trellis(hmms: HmmSet, features: np.ndarray, path: Alignment) -> Figure:
    """Draw the scores of the states that a path goes through, in its order, and the path."""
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
