"""Pictures of the DCT, LBP-TOP and the cascade."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from sklearn.base import BaseEstimator

from chavf_lib.experiments import Recipe
from chavf_lib.features.lbp import PLANES
from chavf_lib.features.lbp_kernel import BINS
from chavf_lib.mouth import Mouth
from chavf_lib.report.plots import BLOCKS, BLUE, COLOURS, GOLD, GREY, ORANGE, WIDTH, picture

NAMES = {
    "dynamic_dct": "DCT",
    "lbp_top": "LBP-TOP",
    "mrmr": "mRMR",
    "mmi": "MMI",
    "cmi": "CMI",
    "cmim": "CMIM",
}


def lbp_steps(video: np.ndarray, counts: np.ndarray, frame: int, block: tuple[int, int]) -> Figure:
    """Draw LBP-TOP for one block of a (T, H, W) video with (T, 1770) `counts`, as in Sui et al.'s Fig. 1."""
    height, width = video.shape[1] // 2, video.shape[2] // 5
    top, left = block[0] * height, block[1] * width
    volume = video[:, top : top + height, left : left + width]
    planes = volume[frame], volume[:, height // 4].T, volume[:, :, width // 2].T
    histograms = counts[frame].reshape(2, 5, len(PLANES), BINS)[block]

    figure = plt.figure(figsize=(WIDTH, 5))
    grid = figure.add_gridspec(4, 3, width_ratios=[1.1, 1.3, 1.3])
    stack = figure.add_subplot(grid[:3, 0])
    for place in range(4, -1, -1):
        x, y, image = 9 * place, -11 * place, video[min(frame + 3 * place, len(video) - 1)]
        stack.imshow(image, "gray", extent=(x, x + 50, y + 50, y), zorder=-2 * place)
        stack.add_patch(
            Rectangle((x + left, y + top), width, height, fill=False, ec=GOLD, lw=2, zorder=1 - 2 * place)
        )
    stack.annotate("time", (84, 14), (52, 52), arrowprops={"arrowstyle": "->"})
    stack.set(title="(a) a block through time", xlim=(-1, 88), ylim=(54, -46))
    stack.set_axis_off()
    joined = figure.add_subplot(
        grid[3, :], title="(d) the three histograms joined: 177 counts", ylabel="pixels"
    )
    for row, (name, plane, histogram) in enumerate(zip(PLANES, planes, histograms, strict=True)):
        axis = figure.add_subplot(grid[row, 1])
        picture(axis, plane, "" if row else "(b) its three planes")
        axis.set_ylabel(name, color=COLOURS[row], weight="bold")
        if row:
            axis.axvline(frame, color=GOLD, lw=1)
            axis.set(aspect="auto", xlabel="time" if row == 2 else "")
        axis = figure.add_subplot(
            grid[row, 2], title="" if row else "(c) patterns in this frame", ylabel="pixels"
        )
        axis.bar(range(BINS), histogram, 1, color=COLOURS[row])
        joined.bar(row * BINS + np.arange(BINS), histogram, 1, color=COLOURS[row])
    axis.set_xlabel("pattern")
    joined.set_xticks((np.arange(3) + 0.5) * BINS, PLANES)
    return figure


def blocks(image: np.ndarray) -> Figure:
    """Draw the 2x5 blocks on a mouth, as in Sui et al.'s Fig. 2."""
    figure, axis = plt.subplots(figsize=(3.3, 3.3))
    picture(axis, image)
    height, width = image.shape[0] / 2, image.shape[1] / 5
    for number, name in enumerate(BLOCKS):
        x, y = number % 5 * width - 0.5, number // 5 * height - 0.5
        axis.add_patch(Rectangle((x, y), width, height, fill=False, ec=GOLD, lw=1.5))
        label = {"fc": "white", "lw": 0, "pad": 1.5}
        axis.text(
            x + width / 2, y + (3 if number < 5 else height - 3), name, ha="center", va="center", bbox=label
        )
    return figure


def cascade(recipe: Recipe, mouth: Mouth) -> Figure:
    """Draw a recipe's steps and their sizes on gray and depth, as in Sui et al.'s Fig. 3."""
    figure, axis = plt.subplots(figsize=(WIDTH, 2.8))
    heights = np.linspace(1, -1, len(recipe.branches)) if len(recipe.branches) > 1 else [0]
    ends, total = [], 0
    for height, branch in zip(heights, recipe.branches, strict=True):
        name = getattr(branch.feature, "__name__", "feature")
        size = 2 * branch.feature(mouth.gray).shape[1]
        boxes = [f"{NAMES.get(name, name)}\n2 x {size // 2:,} = {size:,}", *map(_step, branch.steps)]
        ends.append(_chain(axis, [(0.2, 0)], 1.25, height, boxes, BLUE))
        total += getattr(branch.steps[-1], "k", size) if branch.steps else size
    after = max(x for x, _ in ends) + 0.65
    _chain(axis, ends, after, 0, [f"joined\n{total:,}", *map(_step, recipe.joint), "word\nHMMs"], ORANGE)
    for image, colours, y in (mouth.gray, "gray", 0.05), (mouth.depth, "cividis_r", -0.95):
        if image is not None:
            axis.imshow(image[len(image) // 3], colours, extent=(-0.3, 0.18, y, y + 0.9), aspect="auto")
        axis.text(-0.35, y + 0.45, "gray" if y > 0 else "depth", ha="right", va="center")
    axis.set(xlim=(-0.75, after + len(recipe.joint) + 1.4), ylim=(-1.5, 1.5))
    axis.set_axis_off()
    return figure


def _step(step: BaseEstimator) -> str:
    return f"{NAMES.get(getattr(step, 'criterion', ''), type(step).__name__)}\n{getattr(step, 'k', '')}"


def _chain(
    axis: Axes, sources: Sequence[tuple[float, float]], x: float, y: float, boxes: Sequence[str], colour: str
) -> tuple[float, float]:
    """Draw boxes in a row from (x, y), fed by arrows from `sources`, and return where the last one ends."""
    for place, text in enumerate(boxes):
        half = 0.48 if " x " in text else 0.3
        for source in sources:
            axis.annotate("", (x + place - half, y), source, arrowprops={"arrowstyle": "->", "color": GREY})
        axis.add_patch(Rectangle((x + place - half, y - 0.36), 2 * half, 0.72, fc=colour + "22", ec=colour))
        axis.text(x + place, y, text, ha="center", va="center")
        sources = [(x + place + half, y)]
    return sources[0]
