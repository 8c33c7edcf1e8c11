"""The commands that evaluate, compare, export and train a recipe."""

import json
import runpy
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from chavf_lib import __version__
from chavf_lib.cli.messages import warn
from chavf_lib.errors import ChavfError

if TYPE_CHECKING:
    from chavf_lib.experiments import Experiment, Recipe


def evaluate(options: Namespace) -> None:
    from chavf_lib.experiments.hypotheses import check_destination, write_hypotheses

    if options.hypotheses:
        check_destination(options.hypotheses)
    recipe, experiment = _recipe_and_experiment(options)
    [result] = experiment.evaluate([recipe])
    warn(result.rejected, result.notes)
    if options.hypotheses:
        write_hypotheses(result, options.hypotheses)
    accuracy, low, high = result.accuracy
    summary = {
        "version": __version__,
        "corpus": experiment.corpus.entry.name,
        "simulated": experiment.corpus.entry.simulated,
        "part": experiment.corpus.part,
        "profile": experiment.profile.name,
        "recipe": result.recipe,
        "modality": result.modality,
        "protocol": result.protocol,
        "folds": result.folds,
        "accuracy": round(accuracy, 2),
        "interval": [round(low, 2), round(high, 2)],
        "resampled": result.resampled,
        "utterances": len(result.trials),
        "rejected": len(result.rejected),
        **result.errors._asdict(),
    }
    text = f"{result.recipe} ({result.modality}): {accuracy:.1f}% word accuracy ({low:.1f} to {high:.1f})"
    lines = [text, experiment.describe(), experiment.profile.departures()]
    print(json.dumps(summary) if options.json else "\n".join(lines))


def compare(options: Namespace) -> None:
    from chavf_lib.experiments import Estimate
    from chavf_lib.experiments.hypotheses import read_pair

    first, second, part = read_pair(options.first, options.second, options.part)
    gain = first.gain_over(second)
    assert isinstance(gain, Estimate)
    summary = {
        "version": __version__,
        "gain": round(gain.value, 2),
        "interval": [round(gain.low, 2), round(gain.high, 2)],
        "accuracies": [round(result.accuracy.value, 2) for result in (first, second)],
        "part": part,
        "resampled": first.resampled,
        "utterances": len(first.trials),
        "folds": first.folds,
    }
    lines = [
        *(f"{result.recipe}: {result.accuracy.value:.1f}% word accuracy" for result in (first, second)),
        "The first gains {:+z.1f} points over the second ({:+z.1f} to {:+z.1f}).".format(*gain),
        f"{len(first.trials)} clips, scored as {part}; the paired 95% interval is over {first.resampled}.",
    ]
    print(json.dumps(summary) if options.json else "\n".join(lines))


def export(options: Namespace) -> None:
    from chavf_lib.experiments import htk

    recipe, experiment = _recipe_and_experiment(options)
    result = htk.export(experiment, recipe, options.out)
    warn(result.rejected, result.notes)
    print(
        f"{options.out}: {result.recipe} ({result.modality}) for {result.folds} fold(s) "
        f"by {result.protocol}, on which chavf has {result.accuracy.value:.1f}% word accuracy"
    )


def train(options: Namespace) -> None:
    from chavf_lib.experiments.models import gray_recipe, train_model
    from chavf_lib.recognition.model_file import check_destination, check_storable, save_model

    check_destination(options.model)
    recipe, experiment = _recipe(options.recipe), _experiment(options)
    check_storable(gray_recipe(experiment, recipe))  # before any file is read
    warn(experiment.prepared.rejected, experiment.prepared.notes)
    model, prepared = train_model(experiment, recipe), experiment.prepared
    warn({}, dict.fromkeys(model.reader.notes_ + model.reader.warnings_))
    save_model(model, options.model)
    counts = f"{len(experiment.training_clips)} {model.corpus} utterances, {len(prepared.rejected)} rejected"
    print(
        f"{options.model}: {recipe.name} trained on {counts}"
        + ("; it can use --audio" if model.audio else "")
    )


def _recipe_and_experiment(options: Namespace) -> tuple["Recipe", "Experiment"]:
    from chavf_lib.checks import one_of

    recipe, experiment = _recipe(options.recipe), _experiment(options)
    if options.modality:
        one_of("modality", options.modality, ("gray", "depth", "both"))
        if recipe.modality in ("audio", "features"):
            raise ChavfError(f"the recipe {recipe.name} reads no video, so it takes no --modality")
        recipe = recipe.on(options.modality)
    if (
        "features" in experiment.corpus.entry.streams
        and not recipe.modality
        and recipe.streams("gray") == {"gray"}
    ):
        raise ChavfError(
            f"{recipe.name} would ignore the column features: give --recipe features to read that, "
            "or, if every row has a video, --modality gray to read that"
        )
    return recipe, experiment


def _recipe(text: str) -> "Recipe":
    """Look up one of chavf's recipes, or run a user's FILE.py:NAME as Python would run that script."""
    from chavf_lib.recognition.recipes import Recipe, named_recipe

    file, _, name = text.rpartition(":")
    if not file.lower().endswith(".py"):
        if text.lower().endswith(".py"):
            raise ChavfError(f"name the recipe in the file too, as in {text}:NAME")
        return named_recipe(text)
    sys.path.insert(0, str((path := Path(file).expanduser()).absolute().parent))
    with redirect_stdout(sys.stderr):  # so that what the file prints cannot spoil the command's JSON
        found = {key: value for key, value in runpy.run_path(str(path)).items() if isinstance(value, Recipe)}
    if name not in found:
        raise ChavfError(f"{file} has no Recipe in a variable {name}; it has {', '.join(found) or 'none'}")
    return found[name]


def _experiment(options: Namespace) -> "Experiment":
    from chavf_lib.experiments import open_experiment

    settings = {name: getattr(options, name) for name in ("part", "protocol", "config", "jobs")}
    return open_experiment(options.corpus, options.root, options.profile, **settings)
