"""Pictures of scores. Those that take measurements draw this run's and the recorded ones alike."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chavf_lib.corpora import Utterance
from chavf_lib.experiments import Fusion, Missing, Result
from chavf_lib.experiments.embedding import Embedding
from chavf_lib.report.plots import BLUE, COLOURS, GREY, ORANGE, WIDTH, empty_panel
from chavf_lib.report.plots.mouths import spectrogram

ACCURACY = "word accuracy (%)"
MARKERS = "osD^vP<X>*h"


def curves(rows: pd.DataFrame) -> Figure:
    """Accuracy against dimension: a row of panels for each feature, a column for each corpus and modality."""
    rows = rows.assign(feature=rows["row"].str.split(" + ", regex=False).str[0])
    columns, features = list(rows.groupby(["corpus", "group"], sort=False)), rows["feature"].unique()
    methods = list(rows["row"].str.split(" + ", n=1, regex=False).str[1].unique())
    size = WIDTH, 0.6 + 2.2 * len(features)
    sharing = rows["corpus"].nunique() == 1
    figure, axes = plt.subplots(len(features), len(columns), figsize=size, squeeze=False, sharey=sharing)
    for panels, ((corpus, modality), column) in zip(axes.T, columns, strict=True):
        for axis, feature in zip(panels, features, strict=True):
            axis.set_title(f"{feature}, {modality}" if sharing else f"{corpus}\n{feature}, {modality}")
            for name, curve in column[column["feature"] == feature].groupby("row", sort=False):
                method = name.split(" + ", 1)[1]
                _curve(axis, curve["dimension"], curve, methods.index(method), method)
            if column["value"].isna().all():
                empty_panel(axis, column["note"].iloc[0])
        panels[-1].set_xlabel("dimension")
    for axis in axes[:, 0]:
        axis.set_ylabel(ACCURACY)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=len(methods))
    return figure


def against_noise(rows: pd.DataFrame, panels: Mapping[str, list[str]], quantity: str = ACCURACY) -> Figure:
    """Accuracy against SNR, with a panel for each list of row names."""
    figure, axes = plt.subplots(
        1, len(panels), figsize=(WIDTH / 2 * len(panels), 4.4), sharey=True, squeeze=False
    )
    for axis, (title, names) in zip(axes[0], panels.items(), strict=True):
        for style, name in enumerate(names):
            curve = rows[rows["row"] == name]
            _curve(axis, curve["group"], curve, style, name)
        axis.set(title=title, xlabel="signal-to-noise ratio")
        axis.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2))
    axes[0, 0].set_ylabel(quantity)
    return figure


def against_weight(fusions: Mapping[str, Fusion], label: str) -> Figure | Missing:
    """Test accuracy at each weight, with a ring at the mean weight that held-out training clips chose."""
    figure, axis = plt.subplots(figsize=(0.8 * WIDTH, 3.2))
    for style, (name, fusion) in enumerate(fusions.items()):
        if isinstance(fusion.weight, Missing):
            plt.close(figure)
            return fusion.weight
        curve = pd.DataFrame([result.accuracy for result in fusion.at.values() if isinstance(result, Result)])
        _curve(axis, pd.Series(list(fusion.at)), curve, style, name)
        height = np.interp(fusion.weight.value, list(fusion.at), curve["value"])
        axis.plot(
            fusion.weight.value, height, "o", ms=12, mfc="none", mew=1.5, c=COLOURS[style % len(COLOURS)]
        )
    axis.set(xlabel=label, ylabel=ACCURACY)
    figure.legend(loc="outside right center")
    return figure


def at_weight(fusion: Fusion, weight: float, utterance: Utterance, sound: np.ndarray) -> Figure:
    """What is read in one test utterance at one weight of its `sound`, and the accuracy at every weight."""
    figure, (heard, axis) = plt.subplots(1, 2, figsize=(WIDTH, 3))
    results = {w: result for w, result in fusion.at.items() if isinstance(result, Result)}
    trial = next(trial for trial in results[weight].trials if trial.utterance.name == utterance.name)
    figure.colorbar(spectrogram(heard, sound), label="power (dB)")
    heard.set_title(
        f"said: {' '.join(trial.said)}\nread: {' '.join(trial.read)}", loc="left", parse_math=False
    )
    curve, value = pd.DataFrame([r.accuracy for r in results.values()]), results[weight].accuracy.value
    _curve(axis, pd.Series(list(results)), curve, 0, "")
    axis.plot(weight, value, "D", ms=9, color=ORANGE)
    axis.set(title=f"{value:.1f}% at a weight of {weight:g}", xlabel="weight of the audio", ylabel=ACCURACY)
    axis.set_ylim(min(0, curve["value"].min()), 102)
    return figure


def by_speaker(results: Mapping[str, Result]) -> Figure:
    """Two results on each test speaker, from the worst read to the best."""
    table = pd.DataFrame({name: _speaker_accuracies(result) for name, result in results.items()})
    table = table.loc[table.mean(axis=1).sort_values().index]
    figure, axis = plt.subplots(figsize=(0.8 * WIDTH, 2.8))
    places = range(len(table))
    axis.vlines(places, table.min(axis=1), table.max(axis=1), color=GREY, lw=1)
    for (name, column), marker in zip(table.items(), MARKERS, strict=False):
        axis.plot(places, column, marker, ms=5, label=name)
    axis.set(xlabel="speakers, from the worst read to the best", xticks=[], ylabel=ACCURACY)
    axis.legend()
    return figure


def beside_paper(rows: pd.DataFrame, paper: pd.DataFrame) -> Figure:
    """Each row of a table that the paper has too, with a panel for each modality."""
    both = rows.merge(paper, on=["item", "group", "row"], suffixes=("", "_paper"))
    names = list(dict.fromkeys(both["row"].iloc[::-1]))
    figure, axes = plt.subplots(1, both["group"].nunique(), figsize=(WIDTH, 3.6), sharex=True, sharey=True)
    for axis, (modality, part) in zip(axes, both.groupby("group", sort=False), strict=True):
        places = part["row"].map(names.index)
        axis.plot(part["value_paper"], places, "D", ms=4, color=ORANGE, label="the paper, on AusTalk")
        axis.plot(part["value"], places, "o", ms=4, color=BLUE, label="this run")
        axis.hlines(places, part["low"], part["high"], color=BLUE)
        axis.set(title=modality, xlabel=ACCURACY, yticks=range(len(names)), yticklabels=names)
        axis.grid(axis="y", alpha=0.3)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def confusion(result: Result | Missing) -> Figure | Missing:
    """For isolated words or phrases: how often each was taken for each."""
    if isinstance(result, Missing):
        return result
    said, read = zip(*((" ".join(t.utterance.words), " ".join(t.read)) for t in result.trials), strict=True)
    names = sorted({*said, *read})
    shares = 100 * pd.crosstab(pd.Series(said), pd.Series(read), normalize="index")
    shares = shares.reindex(index=names, columns=names, fill_value=0).to_numpy()
    figure, axis = plt.subplots(figsize=(6.5, 5.4))
    figure.colorbar(
        axis.imshow(shares, cmap="Blues", vmin=0, vmax=100), label="share of the row (%)", shrink=0.7
    )
    for (row, column), share in np.ndenumerate(shares):
        if share >= 5:
            colour = "white" if share > 55 else "black"
            axis.text(column, row, f"{share:.0f}", ha="center", va="center", size=7, color=colour)
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if max(map(len, names)) > 1 else {}
    axis.set_xticks(range(len(names)), names, **slant)
    axis.set(yticks=range(len(names)), yticklabels=names, xlabel="read", ylabel="said")
    return figure


def maps(embeddings: Mapping[str, Embedding | Missing]) -> Figure:
    """t-SNE maps in two rows, with a colour and a marker for each word."""
    figure, axes = plt.subplots(2, len(embeddings) // 2, figsize=(WIDTH, 5.2))
    for axis, (title, found) in zip(axes.T.flat, embeddings.items(), strict=True):
        axis.set(title=title, xticks=[], yticks=[])
        if isinstance(found, Missing):
            empty_panel(axis, found.reason)
            continue
        for style, word in enumerate(np.unique(found.words)):
            colour = COLOURS[style % len(COLOURS)]
            axis.plot(
                *found.points[found.words == word].T, MARKERS[style], ms=3.5, mew=0, c=colour, label=word
            )
        axis.spines[:].set(visible=True, color=GREY, linewidth=0.5)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center", markerscale=2)
    return figure


def _speaker_accuracies(result: Result) -> pd.Series:
    counts = pd.DataFrame(
        [(t.errors.credit, t.errors.words) for t in result.trials], columns=["credit", "words"]
    )
    sums = counts.groupby(np.array([trial.utterance.speaker for trial in result.trials])).sum()
    return 100 * sums["credit"] / sums["words"]


def _curve(axis: Axes, places: pd.Series, curve: pd.DataFrame, style: int, name: str) -> None:
    colour = COLOURS[style % len(COLOURS)]
    axis.fill_between(places, curve["low"], curve["high"], color=colour, alpha=0.12, lw=0)
    axis.plot(places, curve["value"], marker=MARKERS[style], ms=3.5, lw=1.2, color=colour, label=name)
