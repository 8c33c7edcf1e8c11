"""Pictures of mutual information."""

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chavf_lib.experiments import Relevance
from chavf_lib.features.lbp import PLANES
from chavf_lib.features.lbp_kernel import BINS
from chavf_lib.report.plots import BITS, BLOCKS, WIDTH, empty_panel


def by_component(dct: Relevance, lbp: Relevance) -> Figure:
    """Draw the information of each DCT and LBP-TOP component, as in Sui et al.'s Fig. 6."""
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
    """Draw (2, 5, 3, 59) bits as a picture of the mouth's blocks for each plane."""
    means = bits.mean(axis=3)
    look = {"cmap": "Blues", "cbar": False, "annot": True, "fmt": ".2f", "annot_kws": {"color": "black"}}
    figure, axes = plt.subplots(1, len(PLANES), figsize=(WIDTH, 2.7))
    for axis, name, plane in zip(axes, PLANES, np.moveaxis(means, 2, 0), strict=True):
        sns.heatmap(plane, vmin=0, vmax=1.5 * means.max(), **look, ax=axis)
        axis.set(title=f"{name} plane", xticks=[], yticks=[], box_aspect=1)
    figure.colorbar(axis.collections[0], ax=axes, label=BITS, shrink=0.8)
    return figure


def _components(
    axis: Axes, found: Relevance, stream: int, kinds: np.ndarray, names: tuple[str, ...], size: float
) -> None:
    bits, labels = found.bits[stream], np.take(names, kinds)
    look = {"markers": ["o", "s", "^"], "s": 0.8 * size**2, "lw": 0, "legend": stream == 0}
    sns.scatterplot(x=range(len(bits)), y=bits, hue=labels, style=labels, **look, ax=axis)
    axis.plot(found.shuffled[stream], "o", ms=size / 1.5, mew=0, color="0.65", label="shuffled", zorder=0)
