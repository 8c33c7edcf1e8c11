"""Measure the scores that the manual quotes and no lesson makes: python tools/record_extras.py [CORPUS...]

Each corpus's rows go into recorded/<corpus>-extras.csv, with the columns of `chavf record`.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from reencoding import reencoded

from chavf_lib.corpora import load_corpus
from chavf_lib.experiments import Estimate, Experiment, PhoneExperiment, Result, fuse, open_experiment
from chavf_lib.experiments.result import Trial
from chavf_lib.features import HMM_RATE, lbp_top
from chavf_lib.recognition import AUDIO, RECIPES, Branch, Recipe, Svm
from chavf_lib.reduction import CCA, LDA, MutualInfoSelector
from chavf_lib.report.provenance import revision
from chavf_lib.report.recorded import as_measurements, write_csv

#: The trials that nobody looked at while `plus` was developed.
KEPT_OUT: dict[str, Callable[[Trial], bool]] = {
    "grid": lambda trial: trial.fold == 0,
    "miracl-mouths": lambda trial: trial.utterance.speaker in ("F02", "F06", "F09", "M01", "M07"),
    "avletters": lambda trial: trial.utterance.speaker in ("Bill", "Kate", "Yi"),
}
Row = tuple[str, str, str, Experiment, Result | Estimate]  # item, group, row, where measured, and the score


def papers_recipes(experiment: Experiment) -> dict[str, Result]:
    """Test, on gray video, the four named recipes and the strongest other rows of Tables 5 to 7."""
    recipes = {name: recipe for name, recipe in RECIPES.items() if name != "plus"}
    recipes["chavf with CCA"] = replace(RECIPES["chavf"], joint=[CCA(20, split=-310)])
    recipes["chavf-svm in 3 segments"] = replace(RECIPES["chavf-svm"], recogniser=Svm(3))
    found = experiment.run({name: recipe.on("gray") for name, recipe in recipes.items()})
    mrmr = MutualInfoSelector("mrmr", k=310)
    for name, steps, weight in ("mRMR", [mrmr], 0.9), ("mRMR + LDA", [mrmr, LDA(40)], 0.8):
        partner = Recipe(name, [Branch(lbp_top, steps)], modality="gray")
        fusion = fuse(experiment, RECIPES["dct-lda"].on("gray"), partner)
        found[f"two streams, {name}"] = fusion.chosen
        found[f"two streams, {name}, fixed weight"] = fusion.at[weight]
    return {name: result for name, result in found.items() if isinstance(result, Result)}


def recipes(experiment: Experiment) -> Iterator[Row]:
    """Give each recipe's score, and what `plus` gains over whichever of the others is best on those clips."""
    found, name = papers_recipes(experiment), experiment.corpus.entry.name
    [plus] = experiment.evaluate([RECIPES["plus"].on("gray")])
    parts = {"all clips": lambda _: True} | ({"kept out": KEPT_OUT[name]} if name in KEPT_OUT else {})
    for part, wanted in parts.items():
        group, others = f"by {experiment.protocol}, {part}", {n: r.only(wanted) for n, r in found.items()}
        for recipe, result in (others | {"plus": plus.only(wanted)}).items():
            yield "recipes", group, recipe, experiment, result
        best = max(others, key=lambda recipe: others[recipe].accuracy.value)
        yield "plus_over_best", group, best, experiment, plus.only(wanted).gain_over(others[best])


def with_and_without_icp() -> Iterator[Row]:
    for group, icp in ("with ICP", True), ("without ICP", False):
        experiment = Experiment(load_corpus("miracl", icp=icp))
        for modality in "gray", "depth", "both":
            yield "icp", group, modality, experiment, *experiment.evaluate([RECIPES["dct-lda"].on(modality)])


def shuffled(grid: Experiment) -> Iterator[Row]:
    utterances = grid.corpus.utterances
    order = np.random.default_rng(0).permutation(len(utterances))
    wrong = [replace(u, words=utterances[index].words) for u, index in zip(utterances, order, strict=True)]
    experiment = Experiment(
        replace(grid.corpus, utterances=wrong), replace(grid.profile, first_fold_only=True)
    )
    for result in experiment.evaluate(["dct-lda", "chavf", AUDIO]):
        yield "shuffled", "shuffled transcripts", result.recipe, experiment, result


def word_boundaries(grid: Experiment) -> Iterator[Row]:
    """Measure, in milliseconds, how far the monophones' word boundaries lie from GRID's own."""
    phones = PhoneExperiment(grid).for_curves()
    gaps = [
        np.abs(np.array([segment[:2] for segment in found.word_segments]) / HMM_RATE - times)
        for clip, found in zip(phones.folds[0].train, phones.labels(phones.folds[0]).alignments, strict=True)
        if found and (times := clip.utterance.word_times)
    ]
    for row, percent in ("median", 50), ("90th percentile", 90):
        yield (
            "boundaries",
            "gap in ms",
            row,
            phones,
            Estimate(1000 * np.percentile(gaps, percent), np.nan, np.nan),
        )


def measure(corpus: str) -> Iterator[Row]:
    yield from recipes(experiment := open_experiment(corpus))
    if corpus == "avletters":
        yield from recipes(open_experiment(corpus, protocol="repetitions"))
    if corpus == "miracl":
        yield from with_and_without_icp()
    if corpus == "grid":
        yield from shuffled(experiment)
        yield from word_boundaries(experiment)
        first = Experiment(experiment.corpus, replace(experiment.profile, first_fold_only=True))
        found = reencoded(first)
        for row, result in found.items():
            yield "reencoding", "accuracy", row, first, result
        for row, result in list(found.items())[1:]:
            yield "reencoding", "change", row, first, result.gain_over(next(iter(found.values())))


def main() -> None:
    code, setting = revision(), cache(Experiment.setting)
    for corpus in sys.argv[1:] or ["avletters", "grid", "miracl", "miracl-mouths"]:
        rows = []
        for item, group, row, experiment, score in measure(corpus):
            about = {"item": item, "group": group, "row": row, **setting(experiment)}
            if isinstance(score, Result):
                about, score = about | {"dimension": score.dimension, "folds": score.folds}, score.accuracy
            rows.append(about | score._asdict())
        table = as_measurements(rows).round(4).assign(commit=code["commit"][:12] + "-dirty" * code["dirty"])
        write_csv(table, path := Path(__file__).parents[1] / "recorded" / f"{corpus}-extras.csv")
        print(path.name, flush=True)


if __name__ == "__main__":
    main()
