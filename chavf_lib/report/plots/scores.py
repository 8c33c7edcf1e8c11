"""Pictures of scores. Those that take measurements draw this run's and the recorded ones alike."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from chavf_lib.corpora import Utterance
from chavf_lib.experiments import Fusion, Missing, Result
from chavf_lib.experiments.embedding import Embedding
from chavf_lib.report.plots import COLOURS, GREY, ORANGE, WIDTH, charts, empty_panel
from chavf_lib.report.plots.mouths import spectrogram

ACCURACY = "word accuracy (%)"


def curves(rows: pd.DataFrame) -> Figure:
    """Draw accuracy against dimension, with features down the panels, and corpora and modalities across."""
    parts = rows["row"].str.split(" + ", n=1, regex=False)
    rows = rows.assign(feature=parts.str[0], row=parts.str[1])
    columns, features = rows.groupby(["corpus", "group"], sort=False), rows["feature"].unique()
    names = list(rows["row"].unique())
    size, sharing = (WIDTH, 0.6 + 2.2 * len(features)), rows["corpus"].nunique() == 1
    figure, axes = plt.subplots(len(features), len(columns), figsize=size, squeeze=False, sharey=sharing)
    for panels, ((corpus, modality), column) in zip(axes.T, columns, strict=True):
        for axis, feature in zip(panels, features, strict=True):
            axis.set_title(f"{feature}, {modality}" if sharing else f"{corpus}\n{feature}, {modality}")
            if column["value"].isna().all():
                empty_panel(axis, column["note"].iloc[0])
            else:
                charts.curves(axis, column[column["feature"] == feature], "dimension", names)
    plt.setp(axes, xlabel="", ylabel="")
    plt.setp(axes[-1], xlabel="dimension")
    plt.setp(axes[:, 0], ylabel=ACCURACY)
    charts.share_legend(figure, "upper center")
    return figure


def against_noise(rows: pd.DataFrame, panels: Mapping[str, list[str]], quantity: str = ACCURACY) -> Figure:
    """Draw accuracy against SNR, with a panel for each list of row names."""
    size = WIDTH / 2 * len(panels), 4.4
    figure, [axes] = plt.subplots(1, len(panels), figsize=size, sharey=True, squeeze=False)
    for axis, (title, names) in zip(axes, panels.items(), strict=True):
        charts.curves(axis, rows, "group", names)
        axis.set(title=title, xlabel="signal-to-noise ratio", ylabel=quantity)
        axis.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2))
        axis.label_outer()
    return figure


def against_weight(fusions: Mapping[str, Fusion], label: str) -> Figure | Missing:
    """Draw test accuracy at each weight, with a ring at the mean weight that held-out clips chose."""
    rows, rings = [], []
    for name, fusion in fusions.items():
        if isinstance(fusion.weight, Missing):
            return fusion.weight
        rows.append(curve := _by_weight(fusion, name))
        rings.append((fusion.weight.value, np.interp(fusion.weight.value, curve["weight"], curve["value"])))
    figure, axis = plt.subplots(figsize=(0.8 * WIDTH, 3.2))
    charts.curves(axis, pd.concat(rows), "weight", list(fusions))
    (x, y), colours = np.transpose(rings), COLOURS[: len(rings)]
    axis.scatter(x, y, s=144, facecolors="none", edgecolors=colours, linewidths=1.5)
    axis.set(xlabel=label, ylabel=ACCURACY)
    charts.share_legend(figure, "right center")
    return figure


def at_weight(fusion: Fusion, weight: float, utterance: Utterance, sound: np.ndarray) -> Figure:
    """Show what is read in a test utterance at one weight of its `sound`, and the accuracy at each weight."""
    figure, (heard, axis) = plt.subplots(1, 2, figsize=(WIDTH, 3))
    result, curve = fusion.at[weight], _by_weight(fusion, "")
    assert isinstance(result, Result)
    trial = next(trial for trial in result.trials if trial.utterance.name == utterance.name)
    figure.colorbar(spectrogram(heard, sound), label="power (dB)")
    heard.set_title(
        f"said: {' '.join(trial.reference)}\nread: {' '.join(trial.hypothesis)}", loc="left", parse_math=False
    )
    charts.curves(axis, curve, "weight", [""], legend=False)
    axis.plot(weight, value := result.accuracy.value, "D", ms=9, color=ORANGE)
    axis.set(title=f"{value:.1f}% at a weight of {weight:g}", xlabel="weight of the audio", ylabel=ACCURACY)
    axis.set_ylim(min(0, curve["value"].min()), 102)
    return figure


def by_speaker(results: Mapping[str, Result]) -> Figure:
    """Draw two results on each test speaker, from the worst read to the best."""
    table = pd.DataFrame({name: _speaker_accuracies(result) for name, result in results.items()})
    table = table.loc[table.mean(axis=1).sort_values().index].reset_index(drop=True)
    figure, axis = plt.subplots(figsize=(0.8 * WIDTH, 2.8))
    axis.vlines(table.index, table.min(axis=1), table.max(axis=1), color=GREY, lw=1, zorder=0)
    sns.scatterplot(table, **charts.styles(list(results)), ax=axis).legend(title=None)
    axis.set(xlabel="speakers, from the worst read to the best", xticks=[], ylabel=ACCURACY)
    return figure


def beside_paper(rows: pd.DataFrame, paper: pd.DataFrame) -> Figure:
    """Draw each row of a table that the paper has too, with a panel for each modality."""
    both = rows.merge(paper, on=["item", "group", "row"], suffixes=("", "_paper"))
    names = list(both["row"].iloc[::-1].unique())[::-1]
    figure, axes = plt.subplots(1, both["group"].nunique(), figsize=(WIDTH, 3.6), sharex=True, sharey=True)
    for axis, (modality, part) in zip(axes, both.groupby("group", sort=False), strict=True):
        printed = part[["row"]].assign(value=part["value_paper"])
        charts.dots(axis, printed, names, color=ORANGE, marker="D", label="the paper, on AusTalk")
        charts.dots(axis, part, names, label="this run")
        axis.set(title=modality, xlabel=ACCURACY)
        axis.grid(axis="y", alpha=0.3)
    charts.share_legend(figure, "upper center")
    return figure


def gains(rows: pd.DataFrame) -> Figure:
    """Draw each rung's gain over the one before, with a panel for each corpus and protocol."""
    panels, names = rows.groupby(["corpus", "group"], sort=False), list(rows["row"].unique())
    size = WIDTH, 1.2 + 0.35 * len(names)
    figure, [axes] = plt.subplots(1, len(panels), figsize=size, sharey=True, squeeze=False)
    for axis, ((corpus, group), part) in zip(axes, panels, strict=True):
        axis.axvline(0, color=GREY, lw=0.8)
        charts.dots(axis, part, names)
        axis.set(title=f"{corpus}\n{group}", xlabel="gain (points)")
    return figure


def confusion(result: Result | Missing) -> Figure | Missing:
    """Draw how often each isolated word or phrase was taken for each."""
    if isinstance(result, Missing):
        return result
    references, hypotheses = zip(
        *((" ".join(t.utterance.words), " ".join(t.hypothesis)) for t in result.trials), strict=True
    )
    names = sorted({*references, *hypotheses})
    shares = 100 * pd.crosstab(pd.Series(references), pd.Series(hypotheses), normalize="index")
    return charts.confusion_matrix(shares.reindex(index=names, columns=names, fill_value=0), numbers=True)


def maps(embeddings: Mapping[str, Embedding | Missing]) -> Figure:
    """Draw t-SNE maps in two rows, with a colour and a marker for each word."""
    figure, axes = plt.subplots(2, len(embeddings) // 2, figsize=(WIDTH, 5.2))
    for axis, (title, found) in zip(axes.T.flat, embeddings.items(), strict=True):
        axis.set(title=title, xticks=[], yticks=[])
        if isinstance(found, Missing):
            empty_panel(axis, found.reason)
            continue
        (x, y), look = found.points.T, charts.styles(sorted({*found.words}))
        sns.scatterplot(x=x, y=y, hue=found.words, style=found.words, s=13, linewidth=0, **look, ax=axis)
        axis.spines[:].set(visible=True, color=GREY, linewidth=0.5)
    charts.share_legend(figure, "right center", markerscale=2)
    return figure


def _speaker_accuracies(result: Result) -> pd.Series:
    counts = [(trial.utterance.speaker, trial.errors.credit, trial.errors.words) for trial in result.trials]
    sums = pd.DataFrame(counts, columns=["speaker", "credit", "words"]).groupby("speaker").sum()
    return 100 * sums["credit"] / sums["words"]


def _by_weight(fusion: Fusion, name: str) -> pd.DataFrame:
    accuracies = [result.accuracy for result in fusion.at.values() if isinstance(result, Result)]
    return pd.DataFrame(accuracies).assign(weight=list(fusion.at), row=name)
