"""Cross-validating and training recipes on a corpus."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate, compress
from operator import not_
from typing import NamedTuple, Self, TypeVar

from chavf_lib.checks import one_of, whole_number
from chavf_lib.corpora import Corpus, manifest
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import Stage, results, stage
from chavf_lib.experiments.clips import Clip, Prepared, identities, prepare
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.fitting import Plan, reader_stage, reader_stages
from chavf_lib.experiments.folds import PROTOCOLS, UTTERANCE_FOLDS, assign_folds, default_protocol, held_out
from chavf_lib.experiments.labels import Labels, States, labels_stage, spelt
from chavf_lib.experiments.profiles import PROFILES, Profile
from chavf_lib.experiments.reader import Reader
from chavf_lib.experiments.recipes import MODALITIES, Phones, Recipe, Svm, named_recipe
from chavf_lib.experiments.result import Missing, Result, Trial
from chavf_lib.experiments.scoring import count_errors
from chavf_lib.experiments.views import clip_views
from chavf_lib.hmm import Lexicon

Key = TypeVar("Key")


class Fold(NamedTuple):
    train: list[Clip]
    test: list[Clip]

    @classmethod
    def within(cls, clips: Sequence[Clip]) -> Self:
        """Training clips, with some set aside to choose a setting on."""
        aside = held_out([clip.utterance for clip in clips])
        return cls(list(compress(clips, map(not_, aside))), list(compress(clips, aside)))


class Tested(NamedTuple):
    """What was read in each test clip of a fold."""

    read: list[tuple[str, ...]]
    dimension: int
    notes: list[str]


class Experiment:
    """A corpus, the size of the run, and the folds that every recipe is tested on.

    Parameters
    ----------
    profile : "smoke", "default", "paper", or a `Profile`
    protocol : what folds never divide: "speakers", "repetitions" or "utterances"; by default the first that
        the manifest names and the recordings allow
    folds : how many. By default 5 for utterances and one for each repetition; for speakers, one each on
        isolated words or phrases, and otherwise the profile's number
    jobs : worker processes; by default one for each core

    Examples
    --------
    >>> from chavf_lib.corpora import load_corpus
    >>> experiment = Experiment(load_corpus("simulated", simulated_speakers=3), "smoke", jobs=1)
    >>> [result] = experiment.evaluate(["dct-lda"])
    >>> result.protocol, result.modality, len(result.trials)
    ('speakers', 'both', 12)
    """

    def __init__(
        self,
        corpus: Corpus,
        profile: Profile | str = "default",
        *,
        protocol: str | None = None,
        folds: int | None = None,
        jobs: int | None = None,
    ) -> None:
        self.corpus = corpus
        self.profile = PROFILES[one_of("profile", profile, PROFILES)] if isinstance(profile, str) else profile
        self.protocol = one_of("protocol", protocol or default_protocol(corpus), PROTOCOLS)
        by_speaker = None if corpus.grammar.isolated else self.profile.speaker_folds
        usual = {"speakers": by_speaker, "utterances": UTTERANCE_FOLDS}.get(self.protocol)
        self._fold_count = usual if folds is None else whole_number("folds", folds, 2)
        self.jobs = None if jobs is None else whole_number("jobs", jobs)

    @cached_property
    def prepared(self) -> Prepared:
        """The usable clips and the rejected recordings. The first use reads the corpus into the cache."""
        return prepare(self.corpus, jobs=self.jobs)

    @property
    def fold_numbers(self) -> list[int]:
        """Each utterance's fold. They are drawn before any file is read, so a bad one moves no other."""
        return assign_folds(self.corpus.utterances, self.protocol, self._fold_count)

    @cached_property
    def folds(self) -> list[Fold]:
        """The folds that are run."""
        fold_of = {u.name: n for u, n in zip(self.corpus.utterances, self.fold_numbers, strict=True)}
        clips = [(clip, fold_of[clip.utterance.name]) for clip in self.prepared.clips]
        folds = [
            Fold([clip for clip, n in clips if n != number], [clip for clip, n in clips if n == number])
            for number in sorted({n for _, n in clips})
        ]
        if len(folds) < 2:
            raise ChavfError(
                f"only one fold has usable recordings: {len(self.prepared.rejected)} were rejected"
            )
        return folds[:1] if self.profile.first_fold_only else folds

    @property
    def modality(self) -> str:
        """All the video that the corpus has: "both" or "gray"."""
        return "both" if self.corpus.has_depth else "gray"

    @property
    def states(self) -> States:
        return self.corpus.states

    def for_curves(self) -> Self:
        """The same experiment on only as many of its folds as the profile gives each point of a curve."""
        words = accumulate(sum(len(clip.words) for clip in fold.test) for fold in self.folds)
        count, fewer = 1 + sum(total < self.profile.curve_words for total in words), copy(self)
        fewer.folds = self.folds[:count]
        return fewer

    def setting(self) -> dict[str, str | int]:
        """What results are measured on."""
        tested = {clip.utterance.speaker for fold in self.folds for clip in fold.test}
        return {
            "corpus": self.corpus.entry.name,
            "part": self.corpus.part,
            "speakers": len(self.corpus.speakers),
            "utterances": len(self.prepared.clips),
            "rejected": len(self.prepared.rejected),
            "protocol": self.protocol,
            "folds": len(self.folds),
            "resampled": "speakers" if len(tested) > 1 else "utterances",
            "profile": self.profile.name,
        }

    def describe(self) -> str:
        """`setting` as a sentence."""
        return describe(self.setting())

    def lacks(self, recipe: Recipe | str) -> Missing | None:
        """What the recipe needs and this corpus does not have, if anything."""
        recipe = named_recipe(recipe)
        streams = MODALITIES[recipe.modality or self.modality]
        if "depth" in streams and not self.corpus.has_depth:
            return Missing("needs depth")
        if "audio" in streams and 2 * sum(c.heard for c in self.prepared.clips) <= len(self.prepared.clips):
            return Missing("needs audio")
        if isinstance(recipe.recogniser, Svm) and not self.corpus.grammar.isolated:
            return Missing("needs isolated phrases")
        return None

    def plan(self, recipe: Recipe | str) -> Plan:
        recipe, entry = named_recipe(recipe), self.corpus.entry
        if missing := self.lacks(recipe):
            raise ChavfError(f"{recipe.name} {missing.reason}, which {entry.name} ({self.corpus.part}) lacks")
        if isinstance(recipe.recogniser, Phones) != isinstance(self.states, Lexicon):
            raise ChavfError(f"{recipe.name}: the recogniser Phones and a PhoneExperiment need each other")
        suited = recipe.for_phrases if recipe.for_phrases and self.corpus.grammar.isolated else recipe
        return Plan(
            replace(suited, name=recipe.name, modality=None, for_phrases=None),
            recipe.modality or self.modality,
            entry.name,
            self.corpus.grammar,
            entry.crop_width,
            self.states,
            self.profile.gaussians,
            self.profile.passes,
        )

    def train(self, recipe: Recipe | str, clips: Sequence[Clip] | None = None) -> Reader:
        """Fit a recipe to some of the prepared clips, by default all."""
        plan, clips = self.plan(recipe), self.prepared.clips if clips is None else clips
        return results([reader_stage(plan, clips)], 1, "Training")[0]

    def evaluate(self, recipes: Sequence[Recipe | str], snr: float | None = None) -> list[Result]:
        """Cross-validate each recipe. Of a test clip, only the recipe's modality is used.

        Any sound of a test clip gets white noise at `snr` decibels.
        """
        plans = list(map(self.plan, [recipes] if isinstance(recipes, Recipe | str) else recipes))
        stages = [_test_stage(plan, fold, snr) for plan in plans for fold in self.folds]
        tested = iter(results(stages, self.jobs, "Training and testing"))
        return [self.score(p.recipe.name, p.modality, [next(tested) for _ in self.folds]) for p in plans]

    def run(
        self, recipes: Mapping[Key, Recipe | str], snr: float | None = None
    ) -> dict[Key, Result | Missing]:
        """`evaluate` a table of recipes. One that this corpus cannot run gives `Missing`."""
        lacking = {key: self.lacks(recipe) for key, recipe in recipes.items()}
        done = iter(self.evaluate([recipes[key] for key, missing in lacking.items() if not missing], snr))
        return {key: missing or next(done) for key, missing in lacking.items()}

    def labels(self, fold: Fold) -> Labels:
        """The HMM state of each frame of a fold's training clips."""
        return results([labels_stage(fold.train, self.states)], 1, "Labelling frames")[0]

    def score(self, name: str, modality: str, tested: Sequence[Tested]) -> Result:
        trials = [
            Trial(clip.utterance, number, said, read, count_errors(said, read))
            for number, (fold, outcome) in enumerate(zip(self.folds, tested, strict=True))
            for clip, read in zip(fold.test, outcome.read, strict=True)
            for said in [spelt(clip.words, self.states)]
        ]
        notes = [f"fold {n}: {note}" for n, part in enumerate(tested, 1) for note in part.notes]
        dimension, prepared = max(outcome.dimension for outcome in tested), self.prepared
        return Result(
            name, modality, dimension, self.protocol, trials, prepared.rejected, prepared.notes + notes
        )


def describe(setting: Mapping[str, object]) -> str:
    return (
        "{title} ({part}): {speakers} speaker(s), {utterances} utterances, {rejected} rejected; "
        "{folds} fold(s) by {protocol}; profile {profile}; intervals resample {resampled}."
    ).format(title=manifest()[str(setting["corpus"])].title, **setting)


def _test_stage(plan: Plan, fold: Fold, snr: float | None) -> Stage[Tested]:
    key = fingerprint(_test, plan, snr, identities(fold.train), identities(fold.test))
    return stage("tests", key, partial(_test, plan, fold, snr), partial(reader_stages, [plan], fold.train))


def _test(plan: Plan, fold: Fold, snr: float | None) -> Tested:
    reader = reader_stage(plan, fold.train).result()
    views = clip_views(reader.features, reader.modality, reader.rate, snr)
    tested = Tested([], reader.dimension, list(reader.notes))
    for clip in fold.test:
        try:
            tested.read.append(reader.words(views(clip)))
        except RecordingError as error:
            tested.read.append(())
            tested.notes.append(f"{clip.utterance.name}: {error}, so its words count as deleted")
    return tested
