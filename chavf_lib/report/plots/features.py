"""Pictures of the DCT, LBP-TOP and the cascade."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from sklearn.base import BaseEstimator

from chavf_lib.experiments import Recipe
from chavf_lib.experiments.svm import pool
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


def spectrum(coefficients: np.ndarray, kept: np.ndarray) -> Figure:
    """The low frequencies of one frame's DCT, with the (count, 2) kept ones numbered."""
    figure, axis = plt.subplots(figsize=(4.8, 3.6))
    size = kept.max() + 3
    image = axis.imshow(np.log10(np.abs(coefficients[:size, :size]) + 1), "Blues", vmax=4.5)
    for number, (u, v) in enumerate(kept, 1):
        axis.text(
            v, u, str(number), ha="center", va="center", size=8, color="white" if number == 1 else "black"
        )
    axis.set(xlabel="horizontal frequency", ylabel="vertical frequency")
    figure.colorbar(image, label="log10 of the coefficient's size")
    return figure


def reconstruction(frame: np.ndarray, kept: np.ndarray, rebuilt: np.ndarray) -> Figure:
    """A frame, the (count, 2) places of the coefficients that are kept, their picture, and its error."""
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
    """The 8 neighbours of the pixel (y, x), anticlockwise from the right, with their gray levels and bits."""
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


def lbp_steps(video: np.ndarray, counts: np.ndarray, frame: int, block: tuple[int, int]) -> Figure:
    """Sui et al.'s Fig. 1, for one block of a (T, H, W) video with (T, 1770) `counts`."""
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
    """Sui et al.'s Fig. 2."""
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


def pooling(tracks: Mapping[str, np.ndarray], segments: Sequence[int]) -> Figure:
    """Two (T, 1) tracks, and their means over each number of stretches."""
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


def cascade(recipe: Recipe, mouth: Mouth) -> Figure:
    """Sui et al.'s Fig. 3, from a recipe and the size of its features on gray and depth."""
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
    """Boxes in a row from (x, y), fed by arrows from `sources`; returns where the last one ends."""
    for place, text in enumerate(boxes):
        half = 0.48 if " x " in text else 0.3
        for source in sources:
            axis.annotate("", (x + place - half, y), source, arrowprops={"arrowstyle": "->", "color": GREY})
        axis.add_patch(Rectangle((x + place - half, y - 0.36), 2 * half, 0.72, fc=colour + "22", ec=colour))
        axis.text(x + place, y, text, ha="center", va="center")
        sources = [(x + place + half, y)]
    return sources[0]
