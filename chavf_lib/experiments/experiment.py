"""Cross-validating and training recipes on a corpus."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from chavf_lib.checks import one_of, whole_number
from chavf_lib.corpora import Corpus
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.cache import Stage, results, stage
from chavf_lib.experiments.clips import Clip, Prepared, prepare
from chavf_lib.experiments.fingerprints import fingerprint
from chavf_lib.experiments.fitting import Plan, fit
from chavf_lib.experiments.folds import PROTOCOLS, UTTERANCE_FOLDS, assign_folds, default_protocol
from chavf_lib.experiments.labels import labels_stage
from chavf_lib.experiments.profiles import PROFILES, Profile
from chavf_lib.experiments.reader import LipReader
from chavf_lib.experiments.recipes import Recipe, named_recipe
from chavf_lib.experiments.result import Result, Trial
from chavf_lib.experiments.scoring import count_errors


class Fold(NamedTuple):
    train: list[Clip]
    test: list[Clip]


class _Tested(NamedTuple):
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
    folds : how many; by default the profile's for speakers, 5 for utterances, and one for each repetition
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
        usual = {"speakers": self.profile.speaker_folds, "utterances": UTTERANCE_FOLDS}.get(self.protocol)
        self._fold_count = usual if folds is None else whole_number("folds", folds, 2)
        self.jobs = None if jobs is None else whole_number("jobs", jobs)

    @cached_property
    def prepared(self) -> Prepared:
        """The usable clips and the rejected recordings. The first use reads the corpus into the cache."""
        return prepare(self.corpus, jobs=self.jobs)

    @cached_property
    def folds(self) -> list[Fold]:
        """The folds that are run. They are drawn before any recording is read, so a bad one moves no other."""
        numbers = assign_folds(self.corpus.utterances, self.protocol, self._fold_count)
        fold_of = {u.name: number for u, number in zip(self.corpus.utterances, numbers, strict=True)}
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

    def describe(self) -> str:
        """One line that says what a result was measured on."""
        corpus, profile = self.corpus, self.profile
        folds = "the first fold" if profile.first_fold_only else f"{len(self.folds)} folds"
        return (
            f"{corpus.entry.title} ({corpus.part}): {len(corpus.speakers)} speaker(s), "
            f"{len(self.prepared.clips)} utterances, {len(self.prepared.rejected)} rejected; "
            f"{folds} by {self.protocol}; profile {profile.name}, at most {profile.gaussians} Gaussian(s) a state."
        )

    def train(self, recipe: Recipe | str, clips: Sequence[Clip] | None = None) -> LipReader:
        """Fit a recipe to some of the prepared clips, by default all."""
        plan = self._plan(recipe)
        clips = self.prepared.clips if clips is None else clips
        [reader] = results([_reader_stage(plan, clips)], 1, "Training")
        return reader

    def evaluate(self, recipes: Sequence[Recipe | str]) -> list[Result]:
        """Cross-validate each recipe. Only the video of a test clip is used."""
        plans = [
            self._plan(recipe) for recipe in ([recipes] if isinstance(recipes, Recipe | str) else recipes)
        ]
        results(
            [labels_stage(fold.train, self.corpus.states) for fold in self.folds],
            self.jobs,
            "Labelling frames",
        )
        stages = [_test_stage(plan, fold) for plan in plans for fold in self.folds]
        tested = iter(results(stages, self.jobs, "Training and testing"))
        return [self._result(plan, [next(tested) for _ in self.folds]) for plan in plans]

    def _plan(self, recipe: Recipe | str) -> Plan:
        return Plan.of(named_recipe(recipe) if isinstance(recipe, str) else recipe, self.corpus, self.profile)

    def _result(self, plan: Plan, tested: list[_Tested]) -> Result:
        trials = [
            Trial(clip.utterance, number, read, count_errors(clip.words, read))
            for number, (fold, outcome) in enumerate(zip(self.folds, tested, strict=True))
            for clip, read in zip(fold.test, outcome.read, strict=True)
        ]
        notes = self.prepared.notes + [
            f"fold {n}: {note}" for n, part in enumerate(tested, 1) for note in part.notes
        ]
        dimension = max(outcome.dimension for outcome in tested)
        return Result(
            plan.recipe.name, plan.modality, dimension, self.protocol, trials, self.prepared.rejected, notes
        )


def _identities(clips: Sequence[Clip]) -> list[str]:
    return [repr((clip.key, clip.utterance.name, clip.utterance.speaker, clip.words)) for clip in clips]


def _reader_stage(plan: Plan, clips: Sequence[Clip]) -> Stage[LipReader]:
    return stage("readers", fingerprint(fit, plan, _identities(clips)), partial(fit, plan, clips))


def _test_stage(plan: Plan, fold: Fold) -> Stage[_Tested]:
    key = fingerprint(_test, plan, _identities(fold.train), _identities(fold.test))
    return stage("tests", key, partial(_test, plan, fold))


def _test(plan: Plan, fold: Fold) -> _Tested:
    reader = _reader_stage(plan, fold.train).result()
    tested = _Tested([], len(reader.hmms.centre), list(reader.notes))
    for clip in fold.test:
        try:
            tested.read.append(reader.read(clip.mouth()).words)
        except RecordingError as error:
            tested.read.append(())
            tested.notes.append(f"{clip.utterance.name}: {error}, so its words count as deleted")
    return tested
