"""Testing and training recipes on a corpus."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import accumulate
from statistics import median_low
from typing import NamedTuple, Self, TypeVar

from chavf_lib.cache import Stage, results
from chavf_lib.checks import one_of, whole_number
from chavf_lib.corpora import Corpus, manifest
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.clips import CODE, Clip, Noise, Prepared, prepare
from chavf_lib.experiments.folds import PROTOCOLS, UTTERANCE_FOLDS, Fold, assign_folds, default_protocol
from chavf_lib.experiments.profiles import PROFILES, Profile
from chavf_lib.experiments.result import Missing, Result, Trial
from chavf_lib.experiments.stages import Fit, labels_stage, reader_stages
from chavf_lib.experiments.user_features import run_user_features, with_own_features
from chavf_lib.hmm import Lexicon
from chavf_lib.recognition import LipReader, Recipe, count_errors
from chavf_lib.recognition.labels import Labels, States, spelt
from chavf_lib.recognition.recipes import named_recipe
from chavf_lib.recognition.recogniser import Words

Key = TypeVar("Key")


class Tested(NamedTuple):
    """What was recognised in each test clip of a fold."""

    hypotheses: list[Words]
    dimension: int
    notes: list[str]


class Experiment:
    """A corpus, the size of the run, and the folds that every recipe is tested on.

    Parameters
    ----------
    corpus : Corpus
    profile : {"smoke", "default", "paper"} or Profile
    protocol : {"speakers", "repetitions", "utterances", "split"}, optional
        What folds never divide; or the corpus's own split into train, dev and test. By default it is the
        split if there is one, and otherwise the first that the manifest names and the recordings allow.
    folds : int, optional
        By default 5 by utterances, and one for each repetition. By speakers, there is one for each on
        isolated words or phrases, and otherwise the profile's number.
    jobs : int, optional
        Worker processes; by default one for each core.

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
        if self.protocol == "split" and not all(utterance.split for utterance in corpus.utterances):
            raise ChavfError("the protocol split needs a corpus.csv with the column split")
        if self.protocol == "split" and folds is not None:
            raise ChavfError("folds cannot be set with the corpus's own split: give another --protocol too")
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
        if self.protocol == "split":
            return [Fold(self.training_clips, self._marked("test"))]
        fold_of = {u.name: n for u, n in zip(self.corpus.utterances, self.fold_numbers, strict=True)}
        clips = [(clip, fold_of[clip.name]) for clip in self.prepared.clips]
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
    def training_clips(self) -> list[Clip]:
        """The clips that a model is trained on: all, or under the protocol split those marked train."""
        return self._marked("train") if self.protocol == "split" else self.prepared.clips

    @property
    def development(self) -> list[Clip]:
        """The clips that a split marks dev. Settings are chosen on them, and nothing is trained on them."""
        return [
            clip for clip in self.prepared.clips if self.protocol == "split" and clip.utterance.split == "dev"
        ]

    @property
    def modality(self) -> str:
        """All the video that the corpus has: "both" or "gray"."""
        return "both" if self.corpus.has_depth else "gray"

    @property
    def states(self) -> States:
        return self.corpus.states

    def evaluate(self, recipes: Sequence[Recipe | str], snr: float | None = None) -> list[Result]:
        """Train and test each recipe on every fold.

        Parameters
        ----------
        recipes : list of Recipe or str
            Of a test clip, only the recipe's modality is used.
        snr : float, optional
            The sound of each test clip gets white noise at so many decibels.
        """
        settled = list(map(self.settled, [recipes] if isinstance(recipes, Recipe | str) else recipes))
        tests = [[clip.in_noise(Noise(snr)) for clip in fold.test] for fold in self.folds]
        fits = self.fits(settled, [fold.train for fold in self.folds], tests)
        stages = [
            Stage("tests", _test, (fit, test), CODE, partial(reader_stages, fit))
            for row in fits
            for fit, test in zip(row, tests, strict=True)
        ]
        tested = iter(results(stages, self.jobs, "Training and testing"))
        return [self.score(r.name, str(r.modality), [next(tested) for _ in self.folds]) for r in settled]

    def run(
        self, recipes: Mapping[Key, Recipe | str], snr: float | None = None
    ) -> dict[Key, Result | Missing]:
        """Run `evaluate` on a table of recipes. One that this corpus cannot run gives `Missing`."""
        lacking = {key: self.lacks(recipe) for key, recipe in recipes.items()}
        done = iter(self.evaluate([recipes[key] for key, missing in lacking.items() if not missing], snr))
        return {key: missing or next(done) for key, missing in lacking.items()}

    def train(self, recipe: Recipe | str, clips: Sequence[Clip] | None = None) -> LipReader:
        """Fit a recipe to some of the prepared clips, by default to `training_clips`."""
        recipe = self.settled(recipe)
        [[fit]] = self.fits([recipe], [self.training_clips if clips is None else clips])
        return with_own_features(results([fit.stage()], self.jobs, "Training")[0], recipe)

    def labels(self, fold: Fold) -> Labels:
        """Give the HMM state of each frame of a fold's training clips."""
        return results([labels_stage(fold.train, self.states)], 1, "Labelling frames")[0]

    def for_curves(self) -> Self:
        """Give the same experiment on only as many folds as the profile allows each point of a curve."""
        words = accumulate(sum(len(clip.words) for clip in fold.test) for fold in self.folds)
        count, fewer = 1 + sum(total < self.profile.curve_words for total in words), copy(self)
        fewer.folds = self.folds[:count]
        return fewer

    def setting(self) -> dict[str, str | int]:
        """Say what results are measured on."""
        tested = {clip.speaker for fold in self.folds for clip in fold.test}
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
        """Say in a sentence what results are measured on."""
        return describe(self.setting())

    def lacks(self, recipe: Recipe | str) -> Missing | None:
        """Name what the recipe needs and this corpus does not have, if anything."""
        recipe = named_recipe(recipe)
        streams = recipe.streams(self.modality)
        for stream in sorted(streams - {"audio", *self.corpus.entry.streams}):
            return Missing(f"needs {'video' if stream == 'gray' else stream}")
        if "audio" in streams and 2 * sum(c.has_sound for c in self.prepared.clips) <= len(
            self.prepared.clips
        ):
            return Missing("needs audio")
        if recipe.new_recogniser().needs_phrases and not self.corpus.grammar.isolated:
            return Missing("needs isolated phrases")
        return None

    def settled(self, recipe: Recipe | str) -> Recipe:
        """Fill in what a recipe leaves to the corpus and the profile, and refuse it if it does not suit."""
        recipe, name = named_recipe(recipe), self.corpus.entry.name
        if missing := self.lacks(recipe):
            raise ChavfError(f"{recipe.name} {missing.reason}, which {name} ({self.corpus.part}) lacks")
        recogniser = recipe.new_recogniser()
        if recogniser.reads_phones != isinstance(self.states, Lexicon):
            raise ChavfError(f"{recipe.name}: the recogniser Phones and a PhoneExperiment need each other")
        unset = [name for name in ("gaussians", "passes") if getattr(recogniser, name, 0) is None]
        sizes = {f"recogniser__{name}": getattr(self.profile, name) for name in unset}
        given = recipe.streams(self.modality) == {"features"}
        modality = "features" if given else recipe.modality or self.modality
        return recipe.for_grammar(self.corpus.grammar).with_settings(**sizes).on(modality)

    def fits(
        self,
        recipes: Sequence[Recipe],
        trainings: Sequence[Sequence[Clip]],
        tests: Sequence[Sequence[Clip]] = (),
    ) -> list[list[Fit]]:
        """Plan each settled recipe on each set of training clips. A user's feature is run on `tests` too."""
        development, rates = (
            self.development,
            [median_low(clip.rate for clip in clips) for clips in trainings],
        )
        used = [clip for clips in (*trainings, *tests, development) for clip in clips]
        stored = {rate: run_user_features(recipes, used, rate) for rate in set(rates)}
        return [
            [
                Fit(stored[rate][index], rate, self.corpus.grammar, self.states, list(clips), development)
                for clips, rate in zip(trainings, rates, strict=True)
            ]
            for index in range(len(recipes))
        ]

    def score(self, name: str, modality: str, tested: Sequence[Tested]) -> Result:
        """Gather what was recognised in each fold into a result."""
        trials = [
            Trial(clip.utterance, number, reference, hypothesis, count_errors(reference, hypothesis))
            for number, (fold, outcome) in enumerate(zip(self.folds, tested, strict=True))
            for clip, hypothesis in zip(fold.test, outcome.hypotheses, strict=True)
            for reference in [spelt(clip.words, self.states)]
        ]
        notes = [f"fold {n}: {note}" for n, part in enumerate(tested, 1) for note in part.notes]
        dimension, prepared = max(outcome.dimension for outcome in tested), self.prepared
        return Result(
            name, modality, dimension, self.protocol, trials, prepared.rejected, prepared.notes + notes
        )

    def _marked(self, split: str) -> list[Clip]:
        if not (clips := [clip for clip in self.prepared.clips if clip.utterance.split == split]):
            cause = next((f"; {name}: {why}" for name, why in reversed(self.prepared.rejected.items())), "")
            raise ChavfError(f"no usable clip is marked {split} in the column split{cause}")
        return clips


def describe(setting: Mapping[str, object]) -> str:
    return (
        "{title} ({part}): {speakers} speaker(s), {utterances} utterances, {rejected} rejected; "
        "{folds} fold(s) by {protocol}; profile {profile}; intervals are over {resampled}."
    ).format(title=manifest()[str(setting["corpus"])].title, **setting)


def _test(fit: Fit, clips: Sequence[Clip]) -> Tested:
    reader = fit.reader()
    tested = Tested([], reader.recogniser_.dimension_, [*reader.notes_, *reader.warnings_])
    for clip in clips:
        try:
            tested.hypotheses.append(reader.recogniser_.recognise(reader.track(clip)))
        except RecordingError as error:
            tested.hypotheses.append(())
            tested.notes.append(f"{clip.name}: {error}, so its words count as deleted")
    return tested
