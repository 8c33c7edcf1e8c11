"""A map of reduced features in two dimensions (Sui et al. Fig. 9)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.manifold import TSNE

from chavf_lib.experiments.cache import results, stage
from chavf_lib.experiments.clips import Clip, identities
from chavf_lib.experiments.experiment import Experiment, Key
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.fitting import Plan, reader_stage, reader_stages
from chavf_lib.experiments.folds import SEED
from chavf_lib.experiments.labels import labels_stage
from chavf_lib.experiments.recipes import Recipe
from chavf_lib.experiments.result import Missing
from chavf_lib.experiments.views import clip_views

STATE = 5  # the paper shows the fifth state of each word; a shorter word gives its last
WORDS = 11
FRAMES = 40  # of each word, at most


class Embedding(NamedTuple):
    points: np.ndarray  # (frames, 2)
    words: np.ndarray  # (frames,)


def embed(experiment: Experiment, recipes: Mapping[Key, Recipe]) -> dict[Key, Embedding | Missing]:
    """t-SNE of one state of the commonest words, in the first fold's training clips."""
    clips = experiment.folds[0].train
    lacking = {key: experiment.lacks(recipe) for key, recipe in recipes.items()}
    plans = [experiment.plan(recipes[key]) for key, missing in lacking.items() if not missing]
    stages = [
        stage(
            "maps",
            fingerprint(_embed, p, identities(clips)),
            partial(_embed, p, clips),
            partial(reader_stages, [p], clips),
        )
        for p in plans
    ]
    done = iter(results(stages, experiment.jobs, "Drawing maps"))
    return {key: missing or next(done) for key, missing in lacking.items()}


def _embed(plan: Plan, clips: Sequence[Clip]) -> Embedding:
    reader, labels = reader_stage(plan, clips).result(), labels_stage(clips, plan.states).result()
    views = map(clip_views(reader.features, reader.modality, reader.rate), clips)
    [frames], states = labels.frames([[reader.cascade.transform(one)] for one in views], reader.rate)
    rng, chosen = np.random.default_rng(SEED), {}
    for word, _ in Counter(word for clip in clips for word in clip.words).most_common(WORDS):
        chosen[word] = rng.permutation(np.flatnonzero(states == labels.units[word][:STATE][-1]))[:FRAMES]
    rows = np.concatenate(list(chosen.values()))
    tsne = TSNE(perplexity=min(30, len(rows) / 4), max_iter=500, random_state=SEED)
    return Embedding(
        tsne.fit_transform(frames[rows]), np.repeat(list(chosen), list(map(len, chosen.values())))
    )
