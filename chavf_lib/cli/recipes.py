"""The commands that evaluate, export, train and use a recipe."""

import json
import math
from argparse import Namespace
from typing import TYPE_CHECKING

from chavf_lib.cli.messages import warn
from chavf_lib.errors import ChavfError, RecordingError

if TYPE_CHECKING:
    from chavf_lib.experiments import Experiment, Recipe


def evaluate(options: Namespace) -> None:
    recipe, experiment = _recipe(options), _experiment(options)
    [result] = experiment.evaluate([recipe])
    warn(result.rejected, result.notes)
    accuracy, low, high = result.accuracy
    summary = {
        "corpus": experiment.corpus.entry.name,
        "simulated": experiment.corpus.entry.simulated,
        "part": experiment.corpus.part,
        "profile": experiment.profile.name,
        "recipe": result.recipe,
        "modality": result.modality,
        "protocol": result.protocol,
        "folds": result.folds,
        "accuracy": round(accuracy, 2),
        "interval": [None if math.isnan(end) else round(end, 2) for end in (low, high)],
        "resampled": result.resampled,
        "utterances": len(result.trials),
        "rejected": len(result.rejected),
        **result.errors._asdict(),
    }
    text = f"{result.recipe} ({result.modality}): {accuracy:.1f}% word accuracy ({low:.1f} to {high:.1f})"
    lines = [text, experiment.describe(), experiment.profile.departures()]
    print(json.dumps(summary) if options.json else "\n".join(lines))


def export(options: Namespace) -> None:
    from chavf_lib.experiments import AUDIO, htk

    recipe = AUDIO if options.recipe == AUDIO.name else _recipe(options)
    result = htk.export(_experiment(options), recipe, options.out)
    warn(result.rejected, result.notes)
    print(
        f"{options.out}: {result.recipe} ({result.modality}) for {result.folds} fold(s) "
        f"by {result.protocol}, on which chavf has {result.accuracy.value:.1f}% word accuracy"
    )


def train(options: Namespace) -> None:
    from chavf_lib.experiments import save_model, train_model
    from chavf_lib.experiments.model_file import check_destination

    check_destination(options.model)
    recipe, experiment = _recipe(options), _experiment(options)
    experiment.plan(recipe)  # which refuses a recipe that does not suit, before any file is read
    warn(experiment.prepared.rejected, experiment.prepared.notes)
    model, prepared = train_model(experiment, recipe), experiment.prepared
    warn({}, dict.fromkeys(model.reader.notes))
    save_model(model, options.model)
    counts = f"{len(prepared.clips)} {model.reader.corpus} utterances, {len(prepared.rejected)} rejected"
    print(
        f"{options.model}: {recipe.name} trained on {counts}"
        + ("; it can use --audio" if model.hearing else "")
    )


def transcribe(options: Namespace) -> int:
    from tqdm import tqdm

    from chavf_lib.corpora.clip_files import frame_rate
    from chavf_lib.experiments import load_model

    model, rate = load_model(options.model), options.rate and frame_rate(options.rate)
    if options.audio and not model.hearing:
        raise ChavfError(
            f"{options.model} cannot use --audio, which needs a recipe with HMMs, trained with sound"
        )
    entries = []
    for video in tqdm(options.videos, "Reading lips", leave=False, disable=None, delay=3):
        try:
            found = model.transcribe(video, audio=options.audio, cropped=options.cropped, rate=rate)
            words, weight = [word._asdict() for word in found.words], round(found.audio_weight, 3)
            entry = {"text": found.text, "words": words, "audio_weight": weight, "notes": found.notes}
        except RecordingError as error:
            entry = {"error": str(error)}
        entries.append({"path": video, **entry})
        with tqdm.external_write_mode():
            warn({}, [f"{video}: {note}" for note in ([entry["error"]] if "error" in entry else found.notes)])
            if "text" in entry and not options.json:
                print(video, entry["text"], sep="\t", flush=True)
    if options.json:
        print(json.dumps(entries))
    return int(any("error" in entry for entry in entries))


def _recipe(options: Namespace) -> "Recipe":
    from chavf_lib.checks import one_of
    from chavf_lib.experiments.recipes import named_recipe

    modality = options.modality and one_of("modality", options.modality, ("gray", "depth", "both"))
    return named_recipe(options.recipe).on(modality)


def _experiment(options: Namespace) -> "Experiment":
    from chavf_lib.experiments import open_experiment

    settings = {name: getattr(options, name) for name in ("part", "protocol", "config", "jobs")}
    return open_experiment(options.corpus, options.root, options.profile, **settings)
