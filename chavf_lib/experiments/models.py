"""Training a model for a user's own files, as `chavf train` does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chavf_lib.cache import Stage, compute, results
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.clips import Clip
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.stages import audio_stream_stage
from chavf_lib.experiments.user_features import with_own_features
from chavf_lib.recognition import AUDIO, Model, Recipe
from chavf_lib.recognition.recipes import named_recipe


def train_model(experiment: Experiment, recipe: Recipe | str, clips: Sequence[Clip] | None = None) -> Model:
    """Fit a recipe to gray video and to an augmented copy of it, and add audio HMMs if there is sound.

    Parameters
    ----------
    experiment : Experiment
    recipe : Recipe or str
    clips : list of Clip, optional
        By default, the experiment's `training_clips`.

    Returns
    -------
    Model
        It can `transcribe` files, and `save_model` stores it.

    Examples
    --------
    >>> save_model(train_model(open_experiment("grid"), "plus"), "grid.chavf")  # doctest: +SKIP
    """
    recipe = gray_recipe(experiment, recipe)
    clips = experiment.training_clips if clips is None else clips
    both = [*clips, *(replace(clip, augmented=True) for clip in clips)]
    compute([clip.mouth_stage() for clip in both], experiment.jobs, "Augmenting")
    [[lips]] = experiment.fits([recipe], [both])
    stages: list[Stage[Any]] = [lips.stage()]
    try:
        if recipe.new_recogniser().has_hmms(experiment.corpus.grammar) and not experiment.lacks(AUDIO):
            stages.append(
                audio_stream_stage(experiment.fits([experiment.settled(AUDIO)], [both])[0][0], lips)
            )
        reader, *audio = results(stages, experiment.jobs, "Training")
    except ChavfError as error:  # a fault of the lips comes again here, and one of the sound does not
        reader, *audio = results(stages[:1], 1, "Training")
        reader.warnings_ += (f"the model cannot use sound: {error}",)
    cropped, entry = any(clip.utterance.recording.cropped for clip in clips), experiment.corpus.entry
    return Model(
        with_own_features(reader, recipe), cropped, next(iter(audio), None), entry.crop_width, entry.name
    )


def gray_recipe(experiment: Experiment, recipe: Recipe | str) -> Recipe:
    """Settle a recipe for gray video, which is all that a model is later given, or refuse it."""
    recipe = named_recipe(recipe)
    if other := recipe.streams("gray") - {"gray"}:
        raise ChavfError(f"a model reads gray video, and the recipe {recipe.name} reads {min(other)}")
    return experiment.settled(recipe.on("gray"))
