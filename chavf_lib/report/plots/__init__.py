"""Plotting chores, kept out of the lessons: a module for each subject, and one style for all."""

import matplotlib.pyplot as plt
from cycler import cycler

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
SKY, GOLD, GREY = "#56b4e9", "#e69f00", "#666666"
COLOURS = [BLUE, ORANGE, GREEN, PINK, SKY, GOLD, GREY]
WIDTH = 9.0  # inches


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
