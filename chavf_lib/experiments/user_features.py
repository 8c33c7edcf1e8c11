"""A user's feature may read anything, so it is run every time, and what follows is keyed by its output."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
from tqdm import tqdm

from chavf_lib.cache import fingerprint, is_ours, storage
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.recognition import LipReader, Recipe
from chavf_lib.recognition.examples import Example, Feature
from chavf_lib.recognition.front_end import streams_of


@dataclass(frozen=True)
class StoredOutputs:
    """Stands for a user's feature in a recipe, and names the cache's copy of its output for each clip."""

    names: dict[tuple[str, str], str]  # by the clip's key and the stream
    cache_key: str

    def read(self, example: Example, stream: str) -> np.ndarray:
        if (name := self.names.get((fingerprint(example), stream))) is None:
            raise RecordingError("it has no sound")
        with suppress(KeyError):
            return storage.read(storage.path_for("outputs", name))
        raise ChavfError(
            "the output of your feature was removed from the cache during the run: start it again"
        )

    def __call__(self, frames: np.ndarray) -> NoReturn:
        raise ChavfError("stored outputs serve only the clips that they were made from")


def run_user_features(recipes: Sequence[Recipe], clips: Sequence[Example], rate: float) -> list[Recipe]:
    """Run each of a user's features once on the clips, and give the recipes with the outputs in its place."""
    done: dict[tuple[int, tuple[str, ...]], StoredOutputs] = {}

    def stand_in(feature: Feature, modality: str | None) -> Feature:
        if is_ours(feature):
            return feature
        if (key := (id(feature), streams_of(feature, str(modality)))) not in done:
            done[key] = _run(feature, key[1], {fingerprint(clip): clip for clip in clips}, rate)
        return done[key]

    return [
        replace(
            recipe,
            branches=[replace(b, feature=stand_in(b.feature, recipe.modality)) for b in recipe.branches],
        )
        for recipe in recipes
    ]


def with_own_features(reader: LipReader, recipe: Recipe) -> LipReader:
    """Give a reader that comes from the cache its recipe back, so that it can read any clip."""
    reader.recipe = recipe
    reader.front_end_ = replace(reader.front_end_, features=[branch.feature for branch in recipe.branches])
    return reader


def _run(feature: Feature, streams: tuple[str, ...], clips: dict[str, Example], rate: float) -> StoredOutputs:
    names = {}
    for key, clip in tqdm(clips.items(), "Running your feature", leave=False, delay=1):
        for stream in streams if clip.has_sound or streams != ("audio",) else ():
            values = Example.extract(clip, feature, stream, rate)
            names[key, stream] = name = fingerprint(values)
            try:
                storage.read(storage.path_for("outputs", name))
            except KeyError:
                storage.write(storage.path_for("outputs", name), values)
    return StoredOutputs(names, fingerprint(sorted(names.items())))
