"""A map of reduced features in two dimensions (Sui et al. Fig. 9)."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.manifold import TSNE

from chavf_lib.cache import Stage, results
from chavf_lib.experiments.clips import CODE
from chavf_lib.experiments.experiment import Experiment, Key
from chavf_lib.experiments.result import Missing
from chavf_lib.experiments.stages import Fit, labels_stage, reader_stages
from chavf_lib.recognition import Recipe
from chavf_lib.recognition.validation import SEED

STATE = 5  # the paper shows the fifth state of each word; a shorter word gives its last
WORDS = 11
FRAMES = 40  # of each word, at most


class Embedding(NamedTuple):
    points: np.ndarray  # (frames, 2)
    words: np.ndarray  # (frames,)


def embed(experiment: Experiment, recipes: Mapping[Key, Recipe]) -> dict[Key, Embedding | Missing]:
    """Map the frames of one state of the commonest words by t-SNE, in the first fold's training clips."""
    lacking = {key: experiment.lacks(recipe) for key, recipe in recipes.items()}
    possible = [experiment.settled(recipes[key]) for key, missing in lacking.items() if not missing]
    fits = experiment.fits(possible, [experiment.folds[0].train])
    stages = [Stage("maps", _embed, (fit,), CODE, partial(reader_stages, fit)) for [fit] in fits]
    done = iter(results(stages, experiment.jobs, "Drawing maps"))
    return {key: missing or next(done) for key, missing in lacking.items()}


def _embed(fit: Fit) -> Embedding:
    reader, labels, clips = fit.reader(), labels_stage(fit.clips, fit.states).result(), fit.clips
    frames, states = labels.frames(clips, reader.front_end_.transform, reader.front_end_.rate)
    rng, chosen = np.random.default_rng(SEED), {}
    for word, _ in Counter(word for clip in clips for word in clip.words).most_common(WORDS):
        chosen[word] = rng.permutation(np.flatnonzero(states == labels.units[word][:STATE][-1]))[:FRAMES]
    rows = np.concatenate(list(chosen.values()))
    tsne = TSNE(perplexity=min(30, len(rows) / 4), max_iter=500, random_state=SEED)
    return Embedding(
        tsne.fit_transform(frames[rows]), np.repeat(list(chosen), list(map(len, chosen.values())))
    )
