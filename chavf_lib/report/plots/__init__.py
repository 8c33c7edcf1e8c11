"""Plotting chores, kept out of the lessons: a module for each subject, and one style for all."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
SKY, GOLD, GREY = "#56b4e9", "#e69f00", "#666666"
COLOURS = [BLUE, ORANGE, GREEN, PINK, SKY, GOLD, GREY]
WIDTH = 9.0  # inches
BITS = "information (bits)"
BLOCKS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")  # as Sui et al. number them


def use_style() -> None:
    plt.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10,
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",
            "figure.figsize": (WIDTH, 3),
            "font.size": 9,
            "image.cmap": "cividis",
            "image.interpolation": "nearest",
            "legend.frameon": False,
            "pdf.fonttype": 42,
        }
    )


def picture(axis: Axes, image: np.ndarray, title: str = "", colours: str = "gray") -> AxesImage:
    """Draw an image without axes. A title that is a clip's absolute path is cut to the file's name."""
    axis.set_title(Path(title).name if Path(title).is_absolute() else title, parse_math=False)
    axis.set(xticks=[], yticks=[], frame_on=False)
    return axis.imshow(image, colours)


def empty_panel(axis: Axes, reason: str) -> None:
    axis.text(0.5, 0.5, reason, ha="center", va="center", color=GREY, transform=axis.transAxes)
    axis.set_axis_off()
